#include "core/sim/simulation.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "core/sim/gang_simulation.h"

namespace berth::sim {
namespace {

uint64_t Setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoull(text);
}

// For a longer run or one seed, pass --test_env=SEEDS=10000 or --test_env=FIRST_SEED=7.
void RunSeeds(std::vector<std::string> (*simulate)(uint64_t), uint64_t usual_seeds) {
  const uint64_t first = Setting("FIRST_SEED", 1);
  const uint64_t seeds = Setting("SEEDS", usual_seeds);
  size_t placements = 0;
  size_t victims = 0;
  for (uint64_t seed = first; seed < first + seeds; ++seed) {
    std::vector<std::string> history;
    EXPECT_NO_THROW(history = simulate(seed)) << "seed " << seed;
    for (const std::string& event : history) ++(event.starts_with('-') ? victims : placements);
  }
  EXPECT_GT(placements, 20 * seeds);
  EXPECT_GT(victims, seeds / 2);
}

TEST(SimulationTest, TheEngineAgreesWithTheReference) { RunSeeds(Simulate, 100); }

TEST(SimulationTest, GangsStartWholeAndNeitherDeadlockNorLeak) { RunSeeds(SimulateGangs, 500); }

TEST(SimulationTest, ASeedRepeatsExactly) {
  EXPECT_EQ(Simulate(3), Simulate(3));
  EXPECT_EQ(SimulateGangs(3), SimulateGangs(3));
}

}  // namespace
}  // namespace berth::sim
