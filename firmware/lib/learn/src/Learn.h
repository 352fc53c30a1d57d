// The whole library, under the name that Arduino's tools look for.
#pragma once

#include "learn/arena.h"
#include "learn/dfa.h"
#include "learn/echo_state.h"
#include "learn/extractor.h"
#include "learn/features.h"
#include "learn/kernels.h"
#include "learn/network.h"
#include "learn/predictors.h"
#include "learn/random.h"
#include "learn/ridge.h"
#include "learn/softmax_readout.h"
