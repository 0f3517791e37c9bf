import pytest

from skill_studio.core.text import cells, shortened


@pytest.mark.parametrize("start", ["cloud-kit:cluster-rules-", "云端工具:集群的网络规则"])
def test_a_long_name_fits_and_keeps_its_end(start):
    for width in range(40):
        short = shortened(f"{start}v2", width)
        assert cells(short) <= width
        assert short.endswith("v2") or width < 5
    assert shortened(start, cells(start)) == start
