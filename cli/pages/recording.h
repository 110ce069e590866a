// How analyze and compare describe a real profile.
#pragma once

#include "cli/output/document.h"
#include "experiments/analyze.h"

// A profile's file, size, rate and verdict on lockstep.
void put_recording(json_object *object, const Analysis *analysis);

// Such as "1,075 samples".
ShortText samples_text(double samples);

// A time of any length.
ShortText seconds_text(double seconds);

// A difference of shares: "3.2 points".
ShortText points_text(double fraction);

// How to record again, such as "at 619 Hz".
ShortText second_rate_text(const Lockstep *lockstep);
