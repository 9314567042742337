"""Snapshots, power cuts and a faulty core."""

import pytest

from latticard.core.driver import Core
from latticard.cosim import SimulationStopped, Simulator, faults
from latticard.errors import InputError
from latticard.spec import spi
from latticard.spec.boards import MCU_HZ
from tests.sim.programs import notes, start
from tests.sim.test_board import PausingLink, every_board
from tests.sim.test_eeprom import COMMANDS, OLD
from tests.sim.test_usart import BYTE_CYCLES, ECHO, SERVE, UART
from tests.sim.test_wiring import BOARD, IDENTIFY, SOUND, send

WRITE_PAGE = "load(); command(NVM_CMD_ERASE_WRITE_EEPROM_PAGE_gc);"
PAGE = slice(0x140, 0x160)
STATUS, WIPE = bytes([spi.Command.STATUS, 0]), bytes([spi.Command.WIPE, 0])
PROGRAM_RAM, INPUT_RAM = "u_sequencer.u_program.u_ram", "u_link.u_input.u_ram"


@pytest.fixture
def core():
    with Simulator(board=BOARD) as simulator:
        simulator.run_core_until_idle()
        yield simulator


def test_a_snapshot_undoes_everything_and_nests(core):
    before = core.counters()
    with core.snapshot():
        core.spi(b"\xee\0")
        with core.snapshot():
            core.spi(WIPE)
            with pytest.raises(SimulationStopped):
                core.run_until_idle(10)
        assert core.spi(STATUS)[1] & spi.FAULT_MASK
    assert core.counters() == before
    assert core.spi(IDENTIFY) == SOUND


def test_power_cuts_leave_every_kind_of_page_but_only_during_the_write():
    def after_cut(cycle, seed):
        with chip.snapshot():
            chip.run(cycle)
            chip.power_cycle(seed)
            return chip.eeprom()

    with start(WRITE_PAGE, COMMANDS, eeprom=OLD) as chip:
        with chip.snapshot():
            chip.start_recording()
            chip.run_until_idle()
            ((begins, ends),), new = chip.stop_recording().timeline["eeprom"], chip.eeprom()
        assert (after_cut(begins - 32, 0), after_cut(ends, 0)) == (OLD, new)
        assert after_cut(begins + 1, 0) not in (OLD, new)
        pages = [after_cut(ends - 100, seed)[PAGE] for seed in range(60)]
        assert after_cut(ends - 100, 7)[PAGE] == pages[7]
    assert {OLD[PAGE], new[PAGE], b"\xff" * 32} < set(pages) and len(set(pages)) > 30


def test_a_power_cut_strikes_within_a_read_and_the_reader_keeps_what_it_heard():
    with start(UART + SERVE, ECHO) as chip:
        chip.run_until_idle()
        chip.inject(faults.PowerCut(), after_cycles=7 * BYTE_CYCLES // 2)
        chip.write(b"abcdef")
        assert chip.read(6, MCU_HZ // 100) == b"ab"
        chip.write(b"g")
        assert chip.read(1, MCU_HZ // 100) == b"g"


@pytest.mark.parametrize("bit", [0, 7, 8, 21, 31])
def test_exactly_one_bit_of_miso_flips(bit):
    with start(send(IDENTIFY), board=BOARD) as chip:
        chip.inject(faults.FlipMiso(), after_spi_bits=bit)
        assert int.from_bytes(notes(chip)) ^ int.from_bytes(SOUND) == 1 << 31 - bit


def test_exactly_one_bit_of_mosi_flips(core):
    for bit in range(32):
        core.inject(faults.FlipMosi(), after_spi_bits=16 + bit)
        core.spi(bytes([spi.Command.PROGRAM, 3]) + bytes(4))
        assert core.core_ram(PROGRAM_RAM)[3] == 1 << (bit ^ 7)


def test_a_core_goes_missing_within_a_frame_until_it_is_repaired(core):
    core.inject(faults.CoreAbsent(), after_spi_bits=16)
    assert core.spi(IDENTIFY) == SOUND[:2] + b"\xff\xff"
    core.power_cycle()
    assert core.spi(IDENTIFY) == b"\xff" * 4
    core.repair()
    core.power_cycle()
    core.run_core_until_idle()
    assert core.spi(IDENTIFY) == SOUND


def test_a_core_that_comes_back_sees_that_its_frame_has_ended(core):
    core.inject(faults.CoreAbsent(), after_spi_bits=19)
    core.spi(IDENTIFY)
    core.repair()
    core.run_core_until_idle()
    status = SOUND[1] | spi.Fault.FRAME << spi.FAULT_SHIFT
    assert core.spi(IDENTIFY) == bytes([SOUND[0], status]) + SOUND[2:]


def test_a_hung_core_stops_at_its_cycle_and_a_power_cycle_revives_it(core):
    core.spi(WIPE)
    before = core.counters()
    core.inject(faults.CoreHung(), after_cycles=400)
    core.run(MCU_HZ)
    assert (core.counters() - before).core_cycles == 400 * BOARD.core_hz // MCU_HZ
    assert core.spi(IDENTIFY)[2:] != SOUND[2:]
    core.power_cycle()
    core.run_core_until_idle()
    assert core.spi(IDENTIFY) == SOUND


def test_a_reset_makes_the_core_wipe_itself(core):
    core.spi(b"\xee\0")
    core.inject(faults.CoreReset(), after_cycles=1000)
    assert core.spi(STATUS)[1] & spi.FAULT_MASK
    core.run(1000)
    assert core.spi(STATUS)[1] & (spi.Flag.BUSY | spi.FAULT_MASK) == spi.Flag.BUSY


@every_board
def test_a_stuck_bit_outlasts_a_wipe_and_nothing_else_does(board):
    with Simulator(board=board) as simulator:
        slots = {name: ram for name, ram in simulator.core_rams().items() if "u_slots" in name}
        assert sum(ram.words for ram in slots.values()) == 1 << board.log_capacity
        first = min(slots)
        assert any(simulator.core_ram(first))  # it powers up at random
        simulator.inject(faults.StuckBit(first, 5, 23, True))
        simulator.run_core_until_idle()
        words = {
            (name, at, word)
            for name in slots
            for at, word in enumerate(simulator.core_ram(name))
            if word
        }
        assert words == {(first, 5, 1 << 23)}
        assert any("u_keccak" in name for name in simulator.core_rams())


def test_the_logic_reads_a_stuck_bit(core):
    driver = Core(PausingLink(core))
    driver.load([0x01 << 24])  # END
    core.inject(faults.StuckBit(PROGRAM_RAM, 0, 24, False))
    core.spi(bytes([spi.Command.RUN, 0]))
    core.run(100)
    assert (core.spi(STATUS)[1] & spi.FAULT_MASK) >> spi.FAULT_SHIFT == spi.Fault.INSTRUCTION


def test_an_idle_fifo_is_seen_to_scrub_itself_though_its_clocks_are_skipped(core):
    core.spi(bytes([spi.Command.PUSH, 199]) + b"s" * 200)
    assert core.core_ram(INPUT_RAM).count(ord("s")) == 200
    core.spi(bytes([spi.Command.ABORT, 0]))
    assert any(core.core_ram(INPUT_RAM))
    core.run(1000)
    assert not any(core.core_ram(INPUT_RAM))


def test_impossible_faults_are_refused(core):
    with pytest.raises(InputError, match="no memory"):
        core.inject(faults.StuckBit("u_none", 0, 0, True))
    with pytest.raises(ValueError, match="256 words of 32 bits"):
        core.inject(faults.StuckBit(PROGRAM_RAM, 0, 32, True))
    with Simulator() as chip, pytest.raises(ValueError, match="no simulated core"):
        chip.inject(faults.CoreHung())
