#include "world.h"

#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/random.h>

#include "cable.h"
#include "controller.h"

void setup();
void loop();

namespace world {
namespace {

constexpr uint64_t kPressUs = 100000;

host::Options given(nullptr);
host::Tether tether;
// Just short of where 32 bits of milliseconds, and of microseconds, wrap.
uint64_t clock_us = ((1ull << 32) - 300) * 1000;
uint64_t released_us = 0;
bool hurried = false;
bool waited = false;

struct {
  void (*interrupt)();
  uint64_t period_us, due_us;
} timer;

void advance(uint64_t us) {
  clock_us += us;
  for (; timer.interrupt && timer.due_us <= clock_us; timer.due_us += timer.period_us) {
    timer.interrupt();
  }
}

void read_tether() {
  if (!tether.fill()) exit(0);
  host::Record kind;
  node::Bytes payload;
  while (tether.next(kind, payload)) {
    if (kind != host::Record::kButton) {
      advance(controller().take(kind, payload) * 1000ull);
    } else if (payload.data[0] != 0) {
      released_us = clock_us + kPressUs;
    }
  }
}

void exchange(bool busy) {
  controller().task_has_work = false;
  const bool ticking = controller().radio.after_poll(busy);
  pollfd waiting[] = {{host::Tether::kDescriptor, POLLIN, 0},
                      {cable::listening() ? cable::kDescriptor : -1, POLLIN, 0}};
  poll(waiting, 2, busy || ticking || (hurried && !controller().in_use()) ? 0 : 1);
  hurried = false;
  if (waiting[0].revents != 0) read_tether();
  cable::receive();
}

}  // namespace

Controller& controller() {
  static Controller only(tether);
  return only;
}

const host::Options& options() { return given; }

bool suffers(const char* fault) { return strcmp(given.text("fault", ""), fault) == 0; }

void trace(const char* format, ...) {
  static FILE* file = fopen(given.text("trace", "/dev/null"), "w");
  va_list values;
  va_start(values, format);
  vfprintf(file, format, values);
  va_end(values);
  fputc('\n', file);
  fflush(file);
}

void fail(const char* reason) {
  trace("failure %s", reason);
  exit(1);
}

void reset() {
  trace("reset");
  exit(0);
}

uint64_t now_us() { return clock_us; }

void wait() {
  waited = true;
  if (!controller().in_use()) advance(1000);
  exchange(false);
}

void hurry() { hurried = true; }

void stall(uint32_t ms) {
  for (const uint64_t end = clock_us + ms * 1000ull; clock_us < end; wait()) hurry();
}

void hang() {
  for (;;) stall(1000);
}

void every(uint64_t period_us, void (*interrupt)()) {
  timer = {interrupt, period_us, clock_us + period_us};
}

bool button_held() { return clock_us < released_us; }

void serial_number(uint8_t* out) {
  const uint64_t number = given.whole("serial", "1");
  memcpy(out, &number, 6);
}

void noise(void* out, size_t size) {
  if (getentropy(out, size) != 0) fail("the machine has no entropy");
}

}  // namespace world

int main(int, char** words) {
  world::given = host::Options(words);
  world::cable::plug_in();
  setup();
  for (;;) {
    world::waited = false;
    loop();
    if (!world::waited) world::exchange(true);
  }
}
