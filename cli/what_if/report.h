#pragma once

#include "berth/v1/what_if.pb.h"
#include "cli/output.h"

namespace berth::cli {

// For people: the verdict, a table for each kind of work, the causes and the notes. Only -o wide shows every row.
void PrintReport(const v1::WhatIfAnswer& answer, Format format);

}  // namespace berth::cli
