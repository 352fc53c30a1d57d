#include "node/store.h"

#include "node/crc32.h"

namespace node {
namespace {

constexpr uint32_t kMagic = 0x54534354;  // "TCST"
constexpr uint32_t kFormat = 1;

}  // namespace

bool Store::Reader::read(void* out, size_t size) {
  if (size > left_ || (size > 0 && !flash_.read(slot_, offset_, out, size))) return false;
  offset_ += size;
  left_ -= size;
  return true;
}

void Store::scan() {
  bool found = false;
  for (size_t side = 0; side < 2; ++side) {
    Header header;
    // Sequences wrap, or no save could follow an image that has the highest.
    if (read_header(side, header) &&
        (!found || static_cast<int32_t>(header.sequence - sequence_) > 0) &&
        body_matches(side, header.length, header.body_crc)) {
      found = true;
      current_ = side;
      sequence_ = header.sequence;
      length_ = header.length;
    }
  }
}

bool Store::read_header(size_t side, Header& header) {
  return flash_.read(slot(side), 0, &header, sizeof header) && header.magic == kMagic &&
         header.crc == crc32(bytes_at(&header, offsetof(Header, crc))) &&
         header.format == kFormat && header.length <= capacity();
}

bool Store::body_matches(size_t side, size_t length, uint32_t crc) {
  Reader body(flash_, slot(side), length);
  uint32_t found = 0;
  while (body.left() > 0) {
    const size_t count = lesser(body.left(), sizeof page_);
    if (!body.read(page_, count)) return false;
    found = crc32(Bytes{page_, count}, found);
  }
  return found == crc;
}

Failure Store::begin(size_t size) {
  drafting_ = false;
  if (size > capacity()) return failure(Fault::kStorageTooSmall, size, capacity());
  room_ = size;
  written_ = flushed_ = 0;
  crc_ = 0;
  drafting_ = flash_.erase(slot(1 - current_), Flash::kUnit + size);
  return drafting_ ? ok() : failure(Fault::kStorageFailed);
}

void Store::write(Bytes bytes) {
  drafting_ = drafting_ && bytes.size <= room_ - written_;
  if (drafting_) crc_ = crc32(bytes, crc_);
  while (drafting_ && bytes.size > 0) {
    const size_t used = written_ - flushed_;
    const size_t count = lesser(kPage - used, bytes.size);
    memcpy(page_ + used, bytes.data, count);
    written_ += count;
    bytes = bytes.after(count);
    if (used + count == kPage) flush();
  }
}

void Store::flush() {
  const size_t used = written_ - flushed_;
  const size_t padded = (used + Flash::kUnit - 1) / Flash::kUnit * Flash::kUnit;
  memset(page_ + used, 0xFF, padded - used);
  drafting_ = used == 0 ||
              flash_.program(slot(1 - current_), Flash::kUnit + flushed_, Bytes{page_, padded});
  flushed_ = written_;
}

bool Store::finish() {
  if (drafting_) flush();
  const bool whole = drafting_ && body_matches(1 - current_, written_, crc_);
  drafting_ = false;
  return whole;
}

Failure Store::publish() {
  Header header = {kMagic, kFormat, sequence_ + 1, static_cast<uint32_t>(written_), crc_, {}, 0};
  header.crc = crc32(bytes_at(&header, offsetof(Header, crc)));
  const size_t side = 1 - current_;
  if (!flash_.program(slot(side), 0, bytes_at(&header, sizeof header)) ||
      !read_header(side, header)) {
    return failure(Fault::kStorageFailed);
  }
  current_ = side;
  sequence_ = header.sequence;
  length_ = written_;
  return ok();
}

}  // namespace node
