#pragma once

using StreamBufferHandle_t = void*;

bool xStreamBufferIsEmpty(StreamBufferHandle_t);
