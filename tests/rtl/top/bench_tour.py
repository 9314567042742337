"""Every command and instruction once, in few cycles: enough to tell a sound netlist."""

import cocotb

from latticard.reference.core import assembler as p
from latticard.spec import isa, spi
from latticard.spec.isa import ACC
from latticard.spec.spi import Command, Fault, Feature, Flag
from tests.rtl import values
from tests.rtl.simulator import settings
from tests.rtl.top.bench import Bench, feed, terms


async def the_autonomous_instructions_work(bench, a, b):
    words = p.link(
        *(p.set_register(5, 0), p.Label("again"), p.step(5, 3), p.catch("again"), p.call("check")),
        *(p.limit(bench.ring.q // 2), p.find(b, a, 5), p.seek(5), p.get(2, a), p.put(b, 2)),
        *(p.pack_register(2, 2), p.pack(b, 8), p.limit(33_001), p.pack_high(a, 3), p.jump("end")),
        *(p.Label("check"), p.unless_below(5, 9), p.ret(), p.if_below(5, 9), p.reject()),
        p.Label("end"),
    )
    await bench.run(*p.queued(p.load(a), p.mul(a)), *words, p.store(b), p.pack(b, 2))
    if bench.has_sponge:
        ring = values.ALL_RINGS["ml-dsa-44"]
        await bench.run(
            *(p.set_ring(ring), p.shake256(), p.absorb_register(5, 3), p.offset(ring.q - 2)),
            *(p.squeeze(16, 2, biased=True), p.spread(18, 16), p.shuffle(40), p.offset(127)),
            *(p.limit(256), p.sparse(16, 16, 18), p.pack(16, 8), p.set_ring(bench.ring)),
        )


@cocotb.test()
async def every_command_and_instruction_works(dut):
    bench = await Bench.start(dut)
    status, identity = await bench.master.frame(Command.IDENTIFY, data=bytes(spi.IDENTITY.size))
    assert status == (Flag.INPUT_ROOM | Flag.BLANK, Fault.NONE)
    expected = {"magic": spi.MAGIC, "version": spi.VERSION, **settings()}
    fields = spi.IDENTITY.decode(identity)
    for name in ("magic", "version", "butterflies", "log_capacity"):
        assert fields[name] == expected[name]
    always, sponge = Feature.CHECKED_MEMORY | Feature.HALVES, Feature.SPONGE | Feature.SHA3
    always |= Feature.AUTONOMOUS if bench.autonomous else 0
    sponges = {0: 0, 64: sponge, 1600: sponge | Feature.ROUND_PER_CYCLE}
    widths = [expected["sponge_width"]] if "sponge_width" in expected else [64, 1600]
    assert fields["features"] in [always | sponges[width] for width in widths]

    ring = values.ALL_RINGS["largest-q"]
    await bench.use(ring)
    a, b, *others = bench.scattered_slots(4)
    c, windows = sorted(others)  # slot 1 is overwritten in part, which windows cannot be
    await bench.run(
        bench.put(a, values.polynomial(ring)),
        bench.put(b, values.polynomial(ring), background=True),
        *(p.ntt(c, a), p.join(), p.ntt(ACC, b), p.mul(c), p.mac(a, b)),
        *(p.scale(p.product_scale(ring)), p.intt(c, ACC), bench.get(c, background=True)),
        *(p.load(a), p.add(b), p.add(b), p.sub(a), p.join(), p.add(c), p.store(a)),
        bench.put(b, values.short(ring, 3)),
        *(p.spread(windows, b), terms([0, 5, ring.n - 1, ring.n, 2 * ring.n - 1])),
        *(p.offset(1000), p.limit(ring.q), p.sparse(a, a, windows), p.bound(c, a)),
        bench.get(c, biased=True),
        address=isa.PROGRAM_WORDS // 2 - 3,
    )
    await bench.run(
        *(p.limit(33_001), p.wrap(509), p.high(b, a), p.low(windows, a), p.compress(c, c, windows)),
        *(p.limit(20_000), p.sift(b, windows), p.pack(b, 15), p.start_from(7)),
        *(p.window(c), p.pack(0, 9, count=100), p.window(0), p.total(a)),
        p.pack(0, 7, count=3, halves=True),
    )
    if bench.has_sponge:
        await bench.run(
            *(p.shake256(), *feed(b"latticard"), p.absorb(a, 24), p.limit(33_001)),
            *(p.absorb_high(a, 9), p.digest(150), p.shake128(), p.absorb(c, 8, count=5), p.pad()),
            *(p.squeeze(b, 3, count=16), p.limit(4), p.place(b, 16, 8), p.limit(3), p.sample(c, 2)),
            *(p.spread(windows, c), p.limit(ring.q), p.sparse(c, c, windows), p.pack(c, 11)),
            *(p.shake256(), p.start_from(ring.n - 8), p.draw(c, a, 5), p.total(c)),
            *(p.sha3_512(), p.absorb(a, 8, count=73), p.squeeze(0, 8, count=9, halves=True)),
            p.pack(0, 8, count=9, halves=True),
        )
    else:
        for word in (
            *(p.shake128(), p.pad(), p.feed(1), p.absorb(a, 8), p.absorb_high(a, 8)),
            *(p.digest(1), p.squeeze(a, 8), p.sample(a, 8), p.draw(a, b, 1)),
        ):
            await bench.run(word, fault=Fault.INSTRUCTION)
    if bench.autonomous:
        await the_autonomous_instructions_work(bench, a, b)
    await bench.run(p.limit(ring.q // 2), p.bound(c, a), bench.get(a), rejected=True)
    await bench.run(p.encode(0), fault=Fault.INSTRUCTION)

    await bench.wipe()
    await bench.run(p.set_ring(ring), p.limit(1), p.bound(b, a), p.bound(a, c))


@cocotb.test()
async def the_largest_ring_reaches_every_address_bit(dut):
    ring = values.ALL_RINGS["glp-2"]
    bench = await Bench.start(dut, ring)
    last, table = bench.slots[-1], 0
    await bench.run(
        *(p.ntt(last, table), p.load(table), p.mul(last), p.intt(last, ACC), p.pack(last, 5))
    )
