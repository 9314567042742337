// The core on its own clock. It lags behind the chip, and catches up before anything can tell.
#pragma once

#include <numeric>
#include <set>

#include "board/core.hpp"
#include "board/meter.hpp"

namespace board {

inline uint64_t picoseconds(Tick tick) {
    return tick * (1'000'000'000'000 / xmega::TickHz);
}

class Fpga {
  public:
    // After this many clocks with working_o low, and no end of an SPI byte or change of chip
    // select, further clocks change nothing that the pins can show.
    static constexpr unsigned SettleClocks = 24;

    struct Damage {
        bool absent = false, hung = false;
        std::set<uint64_t> mosi_flips, miso_flips; // by spi_bits()
        std::vector<StuckBit> stuck;
    };

    Fpga(std::unique_ptr<Core> core, uint64_t hz, bool skip_idle, Meter &meter)
        : core_(std::move(core)), meter_(meter), skip_idle_(skip_idle),
          shows_clocks_(core_ && core_->is_traced()),
          edges_(2 * hz / std::gcd(2 * hz, xmega::TickHz)),
          ticks_(xmega::TickHz / std::gcd(2 * hz, xmega::TickHz)),
          edge_picoseconds_(hz ? 5e11 / hz : 0) {}

    bool is_settled() const { return !is_clocked() || quiet_clocks_ >= SettleClocks; }
    uint64_t working_clocks() const { return working_clocks_; }
    uint64_t spi_bits() const { return spi_bits_; }

    std::optional<bool> miso() const {
        if (!is_present()) {
            return {};
        }
        return miso_ != bool(damage_.miso_flips.count(spi_bits_));
    }

    void power_up(Tick tick) {
        pins_ = {};
        quiet_clocks_ = skipped_clocks_ = frame_bits_ = 0;
        working_ = damage_.hung = false;
        if (core_) {
            edge_ = tick * edges_ / ticks_;
            miso_ = core_->drive(pins_, picoseconds(tick));
            core_->reset(picoseconds(tick));
        }
    }

    void reset(Tick tick) {
        wake(tick);
        core_->reset(picoseconds(tick));
    }

    template <typename Change> void damage(Tick tick, Change change) {
        wake(tick);
        const bool was_absent = damage_.absent;
        change(damage_);
        if (was_absent && is_present()) { // a frame that ended meanwhile ends for the core too
            miso_ = core_->drive(pins_, picoseconds(tick));
        }
        if (core_) {
            core_->set_sound(damage_.stuck.empty());
        }
        hold_stuck_bits();
        if (!is_clocked()) {
            meter_.set(Track::Core, working_ = false, tick);
        }
    }

    void catch_up(Tick tick) {
        const uint64_t last = core_ ? tick * edges_ / ticks_ : 0;
        while (edge_ < last) {
            if (!is_clocked()) {
                edge_ = last;
            } else if (!skip_idle_ || !is_settled()) {
                clock_edge();
            } else {
                // Up to a falling edge, so that the next one to be run rises.
                if (edge_ % 2) {
                    clock_edge();
                }
                skipped_clocks_ += (last - edge_) / 2;
                edge_ += (last - edge_) & ~uint64_t(1);
                return;
            }
        }
    }

    void drive(SpiPins pins, Tick tick) {
        if (pins.sck == pins_.sck && pins.cs_n == pins_.cs_n && pins.mosi == pins_.mosi) {
            return;
        }
        catch_up(tick);
        const bool samples = pins.sck && !pins_.sck && !pins.cs_n;
        frame_bits_ = pins.cs_n ? 0 : frame_bits_ + samples;
        if (pins.cs_n != pins_.cs_n || (samples && frame_bits_ % 8 == 0) || shows_clocks_) {
            wake(tick);
        }
        const bool only_mosi = pins.sck == pins_.sck && pins.cs_n == pins_.cs_n;
        pins_ = pins;
        if (is_present() && (!only_mosi || shows_clocks_)) {
            pins.mosi ^= damage_.mosi_flips.count(spi_bits_);
            miso_ = core_->drive(pins, picoseconds(tick));
        }
        spi_bits_ += samples;
    }

    void announce(uint8_t mosi) {
        if (core_) {
            miso_ = core_->announce(mosi).value_or(miso_);
        }
    }

    // An idle FIFO scrubs itself, so the clocks that were skipped last are made up for first.
    std::vector<Ram> rams(Tick tick) {
        constexpr uint64_t ScrubClocks = 4096;
        catch_up(tick);
        for (auto left = std::min(skipped_clocks_, ScrubClocks); left > 0 && is_clocked(); left--) {
            core_->clock(true, picoseconds(tick));
            core_->clock(false, picoseconds(tick));
            hold_stuck_bits();
        }
        skipped_clocks_ = 0;
        return core_ ? core_->rams() : std::vector<Ram>();
    }

  private:
    bool is_present() const { return core_ && !damage_.absent; }
    bool is_clocked() const { return is_present() && !damage_.hung; }

    void wake(Tick tick) {
        catch_up(tick);
        quiet_clocks_ = skipped_clocks_ = 0;
        catch_up(tick); // a rising edge may be left over
        quiet_clocks_ = 0;
    }

    void hold_stuck_bits() {
        for (const StuckBit &stuck : damage_.stuck) {
            *stuck.byte = stuck.level ? *stuck.byte | stuck.mask : *stuck.byte & ~stuck.mask;
        }
    }

    // Odd edges rise.
    void clock_edge() {
        const bool rising = ++edge_ % 2;
        const bool working = core_->clock(rising, uint64_t(edge_ * edge_picoseconds_));
        if (!rising) {
            return;
        }
        hold_stuck_bits();
        working_clocks_ += working;
        if (meter_.recorder) {
            meter_.recorder->core_clock(core_->step(), working);
        }
        quiet_clocks_ = working ? 0 : quiet_clocks_ + 1;
        if (working != working_) {
            working_ = working;
            meter_.set(Track::Core, working, (edge_ * ticks_ + edges_ - 1) / edges_);
        }
    }

    std::unique_ptr<Core> core_;
    Meter &meter_;
    const bool skip_idle_, shows_clocks_;
    const uint64_t edges_, ticks_; // so many clock edges in so many ticks
    const double edge_picoseconds_;
    SpiPins pins_;
    Damage damage_;
    uint64_t edge_ = 0, quiet_clocks_ = 0, skipped_clocks_ = 0, working_clocks_ = 0;
    uint64_t spi_bits_ = 0, frame_bits_ = 0;
    bool working_ = false, miso_ = false;
};

} // namespace board
