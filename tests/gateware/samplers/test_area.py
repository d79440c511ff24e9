"""Yosys's LUT count for an engine without its generator. For one version of Yosys it is exact."""

import pytest
from migen import ClockDomain, Module

import pqsample
from pqsample.catalogue.cdt_binary import FixedCdtBinary
from pqsample_boards.flow.synthesis import synthesize
from pqsample_gateware.engine import make_engine
from pqsample_gateware.verilog import emit

LIMITS = {
    "cdt": (pqsample.sampler("cdt"), 300),
    "cdt-binary, fixed": (FixedCdtBinary(), 150),
    "cdt-sort": (pqsample.sampler("cdt-sort", sigma="8.5", tail="9.06"), 1400),
}


@pytest.mark.parametrize("name", LIMITS)
def test_luts(toolchain, tmp_path, name):
    sampler, limit = LIMITS[name]
    engine = make_engine(sampler.core)
    top = Module()
    top.submodules += engine
    top.clock_domains.cd_sys = domain = ClockDomain("sys")
    words, samples = engine.generator.random, engine.source
    inputs = {
        "clk": domain.clk,
        "rst": domain.rst,
        "word": words.data,
        "offered": words.valid,
        "wanted": samples.ready,
    }
    outputs = {
        "taken": words.ready,
        "sample": samples.data,
        "valid": samples.valid,
        "clearing": engine.clearing,
    }
    resources = synthesize(emit(top, "top", inputs, outputs), "top", tmp_path, toolchain).resources
    assert limit // 4 < resources["luts"] <= limit
    assert resources["dsps"] == 0
