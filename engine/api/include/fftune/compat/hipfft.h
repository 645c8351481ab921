/* The name that this header had before ROCm 5.2. */
#pragma once

#include "hipfft/hipfft.h"
