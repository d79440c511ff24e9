def test_every_check_passes(device):
    checks = device.selftest()
    assert [check for check in checks if not check.passed] == []
    parts = {check.name.partition(":")[0] for check in checks}
    assert parts >= {"memory"} | {engine.core.name for engine in device.info.engines[1:]}
