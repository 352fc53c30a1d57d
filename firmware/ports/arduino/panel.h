// The LED and the button, on whichever pins the profile has.
#pragma once

#include "node/messages.h"

namespace sketch {
namespace panel {

void begin();
// Call it often: it blinks by the clock.
void show(node::Led led);
bool button_down();

}  // namespace panel
}  // namespace sketch
