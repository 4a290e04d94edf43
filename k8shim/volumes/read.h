#pragma once

#include <string>

#include "k8shim/translate/json.h"
#include "k8shim/volumes/objects.h"

// Turns storage objects into what the shim keeps. Pure functions, which accept any JSON. A selector of nodes that does
// not parse selects none.
namespace berth::k8shim {

std::string ReadId(Json metadata);

Claim ReadClaim(Json object);
Volume ReadVolume(Json object);
StorageClass ReadStorageClass(Json object);
CsiNode ReadCsiNode(Json object);
CsiDriver ReadCsiDriver(Json object);
Capacity ReadStorageCapacity(Json object);
Attachment ReadAttachment(Json object);

}  // namespace berth::k8shim
