// Keeps a command's output files from replacing its input, or each other.
#pragma once

#include "cli/options/arguments.h"

// `is_table` says that the report can move to standard error, so that - can stand for standard output.
bool check_output_paths(const Arguments *arguments, bool is_table, GError **error);
