"""With a faulty core or SPI link the card gives the right answer or an error, and never hangs."""

import itertools
import math
import random
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from latticard import seeded_randomness
from latticard.cosim import faults
from latticard.cosim.counters import Counters
from latticard.spec.apdu import Instruction, Status
from latticard.wire.apdu import Response
from tests.card.cards import send
from tests.security.campaigns import shards
from tests.security.chip import ALL_BOARDS, HYBRID, Chip, RetriedChip
from tests.security.scripts import first_draw, operations, prove, script

CORE_ERRORS = (Status.CORE_ABSENT, Status.CORE_MISMATCH, Status.CORE_FAULT)
REJECTIONS = (Status.ABORTED, Status.INVALID_SIGNATURE)
FLIPS = (faults.FlipMosi(), faults.FlipMiso())
FAULTS = (*FLIPS * 3, faults.CoreAbsent(), faults.CoreHung(), faults.CoreReset())
OUTPUT_FIFO = "u_link.u_output.u_ram"
GET_RESPONSE = bytes([0, Instruction.GET_RESPONSE, 0, 0, 0])
RECOVER_EVERY = 200  # errors: each recovery runs the core's whole test again
SNAPSHOT_CYCLES = 30_000  # as long to simulate as a trial takes to set up


def outcome(chip, steps, fault=None):
    """Plays up to the first answer that is not the model's.

    The output FIFO is checked a pass at a time, so its error may void parts that have left.
    """
    is_found_late = isinstance(fault, faults.StuckBit) and fault.ram == OUTPUT_FIFO
    for step in steps:
        answer = chip.exchange(step.apdu)
        if not step.matches(answer):
            response = Response.decode(answer)
            while is_found_late and response.has_more:
                response = Response.decode(chip.exchange(GET_RESPONSE))
            if response.status in CORE_ERRORS and not response.data:
                return "errors"
            return "rejections" if response.status in REJECTIONS else "other answers"
    return "right answers"


LONG = ("bliss-1-ulx3s", "dj-256-ulx3s", "rlwe-128-ulx3s")


def per_board(quicker, slower):
    return {build: quicker if build in HYBRID else slower for build in ALL_BOARDS}


def moment_within(spent, fault, rng):
    if fault in FLIPS and spent.spi_bytes:
        return {"after_spi_bits": rng.randrange(8 * spent.spi_bytes)}
    return {"after_cycles": rng.randrange(spent.total_cycles)}


@dataclass(frozen=True)
class Target:
    """A step of an operation."""

    operation: str
    index: int
    spent: Counters
    weight: float


class Trials:
    """One operation on one card, which goes back to the same moment after each fault."""

    def __init__(self, build, name, chip, tally):
        self.build, self.name, self.chip, self.tally = build, name, chip, tally
        self.played = played_with_faults(build, name)

    def targets(self):
        """Busy steps weigh more, and those with much left to simulate weigh less."""
        chip, costs = self.chip, []
        with chip.snapshot():
            for step in self.played.steps:
                before = chip.simulator.counters()
                chip.play([step])
                costs.append(chip.simulator.counters() - before)
        for index, cost in enumerate(costs):
            left = sum(later.card_cycles for later in costs[index:]) + SNAPSHOT_CYCLES
            yield Target(self.name, index, cost, math.sqrt(cost.spi_bytes) / left)

    def run(self, chosen, rng):
        for index, step in enumerate(self.played.steps):
            for target in chosen:
                if (target.operation, target.index) == (self.name, index):
                    fault = rng.choice(FAULTS)
                    self._strike(index, fault, moment_within(target.spent, fault, rng))
            self.chip.play([step])

    @contextmanager
    def _struck(self, fault, moment):
        with self.chip.snapshot():
            self.chip.simulator.inject(fault, **moment)
            yield

    def _strike(self, index, fault, moment):
        with self._struck(fault, moment):
            result = outcome(self.chip, self.played.steps[index:])
            if (
                result == "errors"
                and self.tally["errors"] >= RECOVER_EVERY * self.tally["recoveries"]
            ):
                self._check_recovery()
        assert result in ("errors", "right answers"), f"{self.name}, {index}: {fault} {moment}"
        self.tally.update([result, "faults"])

    def _check_recovery(self):
        self.chip.simulator.repair()
        if self.name not in ("keygen", "erase"):
            prove(self.chip, self.played.key, seeded_randomness(b"afterwards"))
            self.tally["recoveries"] += 1


def played_with_faults(build, name):
    """The plain proofs have an aborted attempt too."""
    return script(build, name, attempts=2 if name in build.uses else 1)


@shards(per_board(9_900, 200), quick=40, pieces=4, quick_builds=HYBRID, but=LONG)
def test_a_fault_at_any_moment_gives_an_error_or_the_right_answer(shard, tally):
    rng, build = random.Random(str(shard)), shard.build
    with ExitStack() as chips:
        trials = []
        main = build.uses[0]  # it uses the core, as an export need not
        others = [name for name in operations(build) if name != main]
        for name in (main, *rng.sample(others, min(len(others), shard.count // 10))):
            played = played_with_faults(build, name)
            chip = chips.enter_context(RetriedChip(build, played.eeprom, flash=played.flash))
            chip.boot()
            trials.append(Trials(build, name, chip, tally))
        found = [target for each in trials for target in each.targets()]
        chosen = rng.choices(found, [target.weight for target in found], k=shard.count)
        for each in trials:
            each.run(chosen, rng)
    tally["frames sent twice"] = sum(each.chip.retries for each in trials)
    tally["steps struck"] = len(set(chosen))
    assert tally["faults"] == shard.count
    assert tally["errors"] > 0 or shard.count < 10


def faults_at_power_up(chip, played, rng):
    """In turn for each of the core's memories, a stuck bit in a word that is in use; and others."""
    with chip.snapshot():
        chip.boot()
        boot = chip.simulator.counters()
        chip.play(played.steps[: first_draw(played.steps).stop])
        shapes = chip.simulator.core_rams()
        used = {ram: [i for i, w in enumerate(chip.simulator.core_ram(ram)) if w] for ram in shapes}
    for ram in itertools.cycle(rng.sample(list(shapes), len(shapes))):
        word = rng.choice(used[ram] or range(shapes[ram].words))
        yield faults.StuckBit(ram, word, rng.randrange(shapes[ram].bits), rng.random() < 0.5), {}
        if rng.random() < 0.3:
            fault = rng.choice(FAULTS)
            yield fault, moment_within(boot, fault, rng)


@shards(per_board(100, 20), quick=5)
def test_a_stuck_cell_or_any_fault_at_power_up_gives_an_error_or_the_right_answer(shard, tally):
    played = script(shard.build, shard.build.uses[0])
    with Chip(shard.build, played.eeprom, flash=played.flash) as chip:
        planned = faults_at_power_up(chip, played, random.Random(str(shard)))
        for fault, moment in itertools.islice(planned, shard.count):
            with chip.snapshot():
                chip.simulator.inject(fault, **moment)
                chip.boot()
                result = outcome(chip, played.steps, fault)
            assert result in ("errors", "right answers"), f"{fault} {moment}"
            tally.update([result, "faults"])


def pass_power_on_test(chip, played):
    """Boots, and plays up to the steps that first draw masks. Returns their slice."""
    drawing = first_draw(played.steps)
    chip.boot()
    chip.play(played.steps[: drawing.start])
    assert send(chip, Instruction.GET_PUBLIC_KEY).data  # which ends the power-on test
    return drawing


@shards(per_board(100, 20), quick=5)
def test_a_slot_that_fails_after_the_power_on_test_gives_an_error_or_the_right_answer(shard, tally):
    played, rng = script(shard.build, shard.build.uses[0]), random.Random(str(shard))
    with Chip(shard.build, played.eeprom, flash=played.flash) as chip:
        simulator, drawing = chip.simulator, pass_power_on_test(chip, played)
        slots = [ram for ram in simulator.core_rams() if "u_slots" in ram]
        before = {ram: simulator.core_ram(ram) for ram in slots}
        with chip.snapshot():
            chip.play(played.steps[drawing])
            drawn = [
                faults.StuckBit(ram, word, 0, not new & 1)
                for ram in slots
                for word, new in enumerate(simulator.core_ram(ram))
                if new != before[ram][word]
            ]
        for fault in rng.sample(drawn, shard.count):
            with chip.snapshot():
                simulator.inject(fault)
                result = outcome(chip, played.steps[drawing.start :])
            assert result in ("errors", "right answers"), fault
            tally.update([result, "faults"])
    assert tally["errors"] > 0


@pytest.mark.long
@pytest.mark.parametrize("build", HYBRID, ids=str)
def test_a_byte_that_the_output_fifo_changes_voids_even_an_answer_s_last_part(build, tally):
    """A stuck cell in every 16th word meets the shortest result that the core gives."""
    played, rng = script(build, build.uses[0]), random.Random(str(build))
    with Chip(build, played.eeprom, flash=played.flash) as chip:
        start = pass_power_on_test(chip, played).start
        shape = chip.simulator.core_rams()[OUTPUT_FIFO]
        for word in range(rng.randrange(16), shape.words, 16):
            bit = rng.randrange(shape.bits)
            for level in (False, True):
                fault = faults.StuckBit(OUTPUT_FIFO, word, bit, level)
                with chip.snapshot():
                    chip.simulator.inject(fault)
                    result = outcome(chip, played.steps[start:], fault)
                assert result in ("errors", "right answers"), fault
                tally.update([result, "faults"])
    assert tally["errors"] > 0
