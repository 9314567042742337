"""Whatever a reader sends, the firmware answers as the model does, and its key still works."""

import functools
import random
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from latticard import seeded_randomness
from latticard.schemes import BY_NUMBER, PROTOCOLS
from latticard.spec import link
from latticard.spec.apdu import CLASS_CHAINING, Instruction, Status
from latticard.toolchain.image import image_for
from latticard.wire.apdu import Command, Response
from tests.card.cards import encoded, stored
from tests.security.campaigns import shards
from tests.security.chip import HYBRID, SOFTWARE, Chip
from tests.security.hostile import hostile_apdu
from tests.security.scripts import (
    Step,
    card_file,
    model,
    operations,
    prove,
    script,
)

END_THE_KEY = (Instruction.GENERATE_KEY, Instruction.ERASE_KEY)
RUN = 0.003  # of the whole commands, so that malformed ones also meet attempts and answers
SOUND_STATUSES = (Status.OK, Status.ABORTED)


@functools.cache
def sound_commands(build):
    """One command of each form that any operation sends."""
    steps = (step for name in operations(build) for step in script(build, name).steps)
    return list({step.apdu[:5]: step.apdu for step in steps}.values())


class Twins:
    """The firmware and the model, which get the same commands."""

    def __init__(self, build, chip, file):
        self.build, self.chip, self.file = build, chip, file
        self.model = model(build, file)

    def exchange(self, apdu):
        step, answer = Step(apdu, self.model.exchange(apdu)), self.chip.exchange(apdu)
        assert step.matches(answer), f"{apdu.hex()} gets {answer.hex()}, not {step.answer.hex()}"
        return Response.decode(answer)

    def sync(self):
        self.model.sync()
        self.chip.sync()

    def power_cycle(self):
        self.exchange(encoded(Instruction.GET_INFO))  # the model's count reaches its file only so
        self.model.close()
        self.model = model(self.build, self.file)
        self.chip.simulator.power_cycle()
        self.chip.boot()


@contextmanager
def twins(build, chip, played):
    """Both start from the script's card, which the chip has booted, and know the same schemes."""
    known = {each.number: PROTOCOLS[each.name] for each in image_for(build.spec, build.mcu)}
    with card_file() as file, chip.snapshot(), patch.dict(BY_NUMBER, known, clear=True):
        file.write_bytes(played.file)
        both = Twins(build, chip, file)
        try:
            yield both
            both.exchange(encoded(Instruction.GET_INFO))
            chip.rest()
            assert chip.simulator.eeprom() == stored(file)
        finally:
            both.model.close()


def reader_machine(build, chip, played):
    sound = st.sampled_from(sound_commands(build))

    class Reader(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.held = ExitStack()
            self.card = self.held.enter_context(twins(build, chip, played))

        def teardown(self):
            self.held.close()

        def read_on(self, response, parts):
            while response.has_more and (parts := parts - 1):
                response = self.card.exchange(encoded(Instruction.GET_RESPONSE))

        @rule(apdu=sound, parts=st.sampled_from([1, 2, 99]))
        def send_a_sound_command(self, apdu, parts):
            self.read_on(self.card.exchange(apdu), parts)

        @rule(start=st.integers(0, len(played.steps) - 1), count=st.integers(1, 20))
        def replay_part_of_a_proof(self, start, count):
            for step in played.steps[start : start + count]:
                self.card.exchange(step.apdu)

        @rule(apdu=sound, cut=st.integers(0, 80), finish=st.booleans())
        def send_a_chain(self, apdu, cut, finish):
            whole = Command.decode(apdu)
            fields = whole.instruction, whole.p1, whole.p2
            self.card.exchange(encoded(*fields, whole.data[:cut], cla=whole.cla | CLASS_CHAINING))
            if finish:
                self.card.exchange(encoded(*fields, whole.data[cut:], cla=whole.cla))

        @rule(le=st.integers(1, 256))
        def fetch(self, le):
            self.card.exchange(encoded(Instruction.GET_RESPONSE, le=le))

        @rule(seed=st.integers(0, 1 << 32))
        def send_a_damaged_command(self, seed):
            self.card.exchange(hostile_apdu(random.Random(seed), sound_commands(build)))

        @rule(apdu=st.binary(max_size=link.MAX_PAYLOAD_BYTES))
        def send_any_bytes(self, apdu):
            self.card.exchange(apdu)

        @rule(cuts_power=st.sampled_from([False, False, False, True]))
        def start_again(self, cuts_power):
            self.card.power_cycle() if cuts_power else self.card.sync()

    return Reader


@shards(dict.fromkeys(SOFTWARE, 20) | dict.fromkeys(HYBRID, 10), quick=2, but=["glp-1-ulx3s"])
def test_any_sequence_of_commands_gets_the_models_answers(shard):
    examples = shard.count * (1 if shard.build.board else 5)  # the core is slow to set up
    limits = settings(max_examples=examples + 1, stateful_step_count=12)
    for use in shard.build.uses:
        played = script(shard.build, use)
        with Chip(shard.build, played.eeprom, flash=played.flash) as chip:
            chip.boot()
            run_state_machine_as_test(reader_machine(shard.build, chip, played), settings=limits)


def is_whole(apdu, sound):
    """Whether damage has left it a command of the right form, which would only cost time."""
    command = Command.decode(apdu)
    if command is None or command.cla & CLASS_CHAINING:
        return False
    return (apdu[:2], len(command.data)) in sound


@shards(dict.fromkeys(SOFTWARE, 980_000) | dict.fromkeys(HYBRID, 20_000), quick=500, pieces=4)
def test_the_card_refuses_malformed_commands_and_then_still_works(shard, tally):
    rng, played = random.Random(str(shard)), script(shard.build, shard.build.uses[0])
    commands = sound_commands(shard.build)
    forms = {(apdu[:2], len(Command.decode(apdu).data)) for apdu in commands}
    with Chip(shard.build, played.eeprom, flash=played.flash) as chip:
        chip.boot()
        with twins(shard.build, chip, played) as card:
            while tally["malformed commands"] < shard.count:
                apdu = hostile_apdu(rng, commands)
                if not is_whole(apdu, forms) or (apdu[1] not in END_THE_KEY and rng.random() < RUN):
                    response = card.exchange(apdu)
                    sound = response.has_more or response.status in SOUND_STATUSES
                    tally["taken" if sound else "malformed commands"] += 1
            card.sync()
            prove(chip, played.key, seeded_randomness(b"afterwards"))
