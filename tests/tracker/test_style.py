import matplotlib
import pytest

from tracker import style
from tracker.errors import TrackerError

BAD_TEX = r"$\nonsense{^$"


@pytest.mark.parametrize("kind", ["png", "pdf", "svg"])
def test_users_text_is_not_read_as_tex_and_the_file_is_reproducible(kind):
    def draw():
        figure = style.new_figure()
        axes = figure.subplots()
        axes.bar([BAD_TEX, "b"], [1, 1000], label=BAD_TEX)
        axes.set(title=BAD_TEX, xlabel=r"$\mathdefault{\nonsense}$", yscale="log")
        axes.legend()
        figure.suptitle(BAD_TEX)
        return style.to_bytes(figure, kind), axes

    content, axes = draw()
    assert all(tick.get_parse_math() for tick in axes.get_yticklabels())  # Powers of ten are.
    assert content == draw()[0]


def test_global_settings_are_left_alone():
    before = repr(matplotlib.rcParams)
    figure = style.new_figure()
    (line,) = figure.subplots().plot([1, 2])
    style.to_bytes(figure)
    assert line.get_color() == style.COLOURS[0]
    assert repr(matplotlib.rcParams) == before


def test_an_unknown_format_is_refused_and_writes_nothing(tmp_path):
    with pytest.raises(TrackerError, match="Did you mean 'png'"):
        style.save(style.new_figure(), tmp_path / "figure.pgn")
    assert not list(tmp_path.iterdir())
