// One saved image in two flash slots. The header is written last, so a save is whole or absent.
#pragma once

#include "node/codec.h"
#include "node/port.h"

namespace node {

class Store final : public Sink {
 public:
  class Reader final : public Source {
   public:
    Reader(Flash& flash, size_t slot, size_t size, size_t start = 0)
        : flash_(flash), slot_(slot), left_(size - start), offset_(Flash::kUnit + start) {}
    bool read(void* out, size_t size) override;
    size_t left() const { return left_; }

   private:
    Flash& flash_;
    size_t slot_;
    size_t left_;
    size_t offset_;
  };

  static constexpr size_t kModel = 0;
  static constexpr size_t kSettings = 2;

  Store(Flash& flash, size_t first_slot) : flash_(flash), first_slot_(first_slot) {}

  // Finds the newest whole image. Call it once, at boot.
  void scan();
  // Empty if there is none.
  Reader newest() { return Reader(flash_, slot(current_), length_); }
  size_t capacity() { return flash_.slot_bytes(first_slot_) / kPage * kPage - Flash::kUnit; }

  // A draft goes into the spare slot: begin(), write(), then finish() and perhaps publish().
  Failure begin(size_t size);
  void write(Bytes bytes) override;
  // Whether all that was written reads back.
  bool finish();
  // Only after finish() has succeeded.
  Failure publish();
  Reader draft(size_t start = 0) { return Reader(flash_, slot(1 - current_), written_, start); }
  bool read_draft(size_t offset, void* out, size_t size) {
    return flash_.read(slot(1 - current_), Flash::kUnit + offset, out, size);
  }
  size_t draft_size() const { return written_; }
  uint32_t draft_crc() const { return crc_; }

 private:
  static constexpr size_t kPage = 256;

  struct Header {
    uint32_t magic, format, sequence, length, body_crc, unused[2], crc;
  };
  static_assert(sizeof(Header) == Flash::kUnit, "the header is one write");

  size_t slot(size_t side) const { return first_slot_ + side; }
  bool read_header(size_t side, Header& header);
  bool body_matches(size_t side, size_t length, uint32_t crc);
  void flush();

  Flash& flash_;
  size_t first_slot_;
  size_t current_ = 1;
  uint32_t sequence_ = 0;
  size_t length_ = 0;

  bool drafting_ = false;
  size_t room_ = 0;
  size_t written_ = 0;
  size_t flushed_ = 0;
  uint32_t crc_ = 0;
  uint8_t page_[kPage] = {};
};

}  // namespace node
