#pragma once

#include "berth/v1/ensemble.pb.h"
#include "berth/v1/migration.pb.h"
#include "core/rpc/item_reader.h"

// Each checks and converts one item. The reader keeps the first problem.
namespace berth {

EnsembleSpec ReadEnsemble(ItemReader& reader, const v1::Ensemble& ensemble);
NetworkSpec ReadNetwork(ItemReader& reader, const v1::Network& network);
MigrationReport ReadReport(ItemReader& reader, const v1::MigrationReport& report);
Mobility ReadMobility(ItemReader& reader, const v1::Mobility& mobility);

}  // namespace berth
