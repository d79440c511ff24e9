// An Ethernet PHY, as the board sees it: frames to and from the MII pins, a nibble at a time.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

using Bytes = std::vector<uint8_t>;

class Mii {
public:
    struct Nibble {
        bool valid;
        uint8_t data;
    };

    bool sending() const { return !to_board_.empty(); }
    bool active() const { return sending() || !nibbles_.empty(); }

    // The board's frames that had a good preamble and check sequence, without either.
    std::deque<Bytes>& received() { return from_board_; }

    void send(Bytes frame) {
        frame.resize(std::max(frame.size(), kShortestFrame));
        const uint32_t check = crc32(frame);
        for (int shift = 0; shift < 32; shift += 8) frame.push_back(static_cast<uint8_t>(check >> shift));
        frame.insert(frame.begin(), kPreamble.begin(), kPreamble.end());
        for (const uint8_t byte : frame) {
            to_board_.push_back({true, static_cast<uint8_t>(byte & 15)});
            to_board_.push_back({true, static_cast<uint8_t>(byte >> 4)});
        }
        to_board_.insert(to_board_.end(), kGapNibbles, {false, 0});
    }

    // One cycle of the PHY's clock: take what the board transmits, and return what it receives.
    Nibble step(Nibble transmitted) {
        if (transmitted.valid) {
            nibbles_.push_back(transmitted.data);
        } else if (!nibbles_.empty()) {
            end_frame();
        }
        if (to_board_.empty()) return {false, 0};
        const Nibble next = to_board_.front();
        to_board_.pop_front();
        return next;
    }

private:
    static constexpr size_t kShortestFrame = 60, kGapNibbles = 24;
    static constexpr uint32_t kGoodFrameCrc = 0x2144df1c;  // of any frame with its own check sequence
    inline static const Bytes kPreamble{0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0x55, 0xd5};

    static uint32_t crc32(const Bytes& bytes) {
        uint32_t crc = ~0u;
        for (const uint8_t byte : bytes) {
            crc ^= byte;
            for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
        }
        return ~crc;
    }

    void end_frame() {
        Bytes frame;
        for (size_t i = 0; i + 1 < nibbles_.size(); i += 2)
            frame.push_back(static_cast<uint8_t>(nibbles_[i] | nibbles_[i + 1] << 4));
        nibbles_.clear();
        if (frame.size() < kPreamble.size() + kShortestFrame + 4) return;
        if (!std::equal(kPreamble.begin(), kPreamble.end(), frame.begin())) return;
        frame.erase(frame.begin(), frame.begin() + kPreamble.size());
        if (crc32(frame) != kGoodFrameCrc) return;
        frame.resize(frame.size() - 4);
        from_board_.push_back(frame);
    }

    std::deque<Nibble> to_board_;
    Bytes nibbles_;
    std::deque<Bytes> from_board_;
};
