#include "core/bench/day_jobs.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace berth {
namespace {

constexpr Nanos kMinute = 60 * kSecond;

// The standard's distributions differ between libraries, and its engines do not.
class Dice {
 public:
  explicit Dice(uint32_t seed) : random_(seed) {}

  double Fraction() { return static_cast<double>(random_()) / (std::mt19937::max() + 1.0); }
  // Each doubling is as likely as any other.
  uint32_t Between(double least, double most) {
    return static_cast<uint32_t>(least * std::pow((most + 1) / least, Fraction()));
  }
  int64_t OneOf(std::initializer_list<int64_t> values) { return values.begin()[random_() % values.size()]; }

 private:
  std::mt19937 random_;
};

DayJob Spark(Dice& dice) {
  const int64_t cpus = dice.OneOf({2, 4, 4, 8, 16});
  const auto executor = PodShape(cpus, cpus * dice.OneOf({2, 4, 4, 6}));
  return {.duration = dice.Between(2, 60) * kMinute,
          .job = {.roles = {{PodShape(2, 8), 1}, {executor, dice.Between(2, 100)}}, .is_gang = true}};
}

DayJob Training(Dice& dice) {
  const int64_t gpus = dice.OneOf({1, 1, 2, 4, 8, 8});
  return {
      .duration = dice.Between(15, 240) * kMinute,
      .job = {.roles = {{PodShape(6 * gpus, 48 * gpus, gpus), gpus == 8 ? dice.Between(1, 8) : 1}}, .is_gang = true}};
}

DayJob Service(Dice& dice) {
  const int64_t gpus = dice.OneOf({0, 0, 0, 0, 0, 0, 0, 1});
  const int64_t cpus = dice.OneOf({1, 2, 4});
  return {.duration = dice.Between(60, 480) * kMinute,
          .job = {.roles = {{PodShape(cpus, 4 * cpus, gpus), dice.Between(2, 12)}}, .is_movable = true}};
}

// Busiest at 14:00, with 1.4 times the average.
Nanos TimeOfArrival(Dice& dice) {
  while (true) {
    const double share = dice.Fraction();
    const double rate = 1 + (0.4 * std::cos(2 * std::numbers::pi * (share - (14.0 / 24))));
    if (1.4 * dice.Fraction() < rate) return static_cast<Nanos>(share * static_cast<double>(kDay));
  }
}

// In units of the resource for a whole day.
double DayLoad(const DayJob& arrival, const char* resource) {
  double amount = 0;
  for (const Job::Role& role : arrival.job.roles) {
    for (const auto& [name, each] : role.shape->request)
      amount += name == resource ? static_cast<double>(each * role.pods) : 0;
  }
  return amount * Ratio(arrival.duration, kDay);
}

}  // namespace

std::vector<DayJob> GenerateDay(int nodes, uint32_t seed) {
  Dice dice(seed);
  std::vector<DayJob> day;
  const double all_millicores = nodes * 1000 * ((0.8 * 64) + (0.2 * 96));
  const double all_gpus = nodes * 0.2 * 8;
  double millicores = 0;
  double gpus = 0;
  const auto add = [&](DayJob arrival) {
    arrival.time = TimeOfArrival(dice);
    arrival.queue = static_cast<int>(dice.Between(1, kDayQueues)) - 1;
    arrival.job.queue = "root.q" + std::to_string(arrival.queue);
    millicores += DayLoad(arrival, "cpu");
    gpus += DayLoad(arrival, kGpu);
    day.push_back(std::move(arrival));
  };
  while (millicores < 0.1 * all_millicores) add(Service(dice));
  while (gpus < 0.85 * all_gpus) add(Training(dice));
  while (millicores < 0.85 * all_millicores) add(Spark(dice));
  std::ranges::stable_sort(day, {}, &DayJob::time);
  return day;
}

}  // namespace berth
