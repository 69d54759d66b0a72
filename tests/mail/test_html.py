import pytest

from spamtrainer.mail.html import MAX_LINKS, Link, read_html


def test_only_blocks_part_words():
    page = read_html(
        "<title>no</title><script>no</script><p>V<b>ia</b><!-- x -->gra &amp;\tco</p><p>two<br>three"
    )
    assert page.text == "Viagra & co\ntwo\nthree"


def test_only_preformatted_text_keeps_the_line_breaks_of_its_source():
    assert read_html("<table><tr><td>one\ntwo<td>three</table>").text == "one two\nthree"
    assert read_html("<pre>one\ntwo</pre>").text == "one\ntwo"


def test_links_and_images_are_listed_up_to_a_limit():
    page = read_html('<a href=" http://a.example ">go <b>on</b></a><img src="cid:1">' * 300)
    assert page.links == [Link("http://a.example", "go on")] * MAX_LINKS
    assert page.images == ["cid:1"] * MAX_LINKS


@pytest.mark.parametrize(
    "html",
    [
        "<div hidden>secret</div>",
        '<div style="color:red; DISPLAY : none"><p style="display:none"><b>secret</b></p></div>',
        '<p style="opacity:0.0">secret</p>',
        '<p style="position:absolute;left:-9999px">secret</p>',
        '<p style="font-size: 1px">secret</p>',
        '<table bgcolor="#ffffff"><td><font color=white>secret</font></table>',
        '<style>p.a, #b {visibility:hidden}</style><p id="b">secret</p>',
    ],
)
def test_hidden_text_is_set_apart(html):
    assert read_html(f"shown {html}")[:2] == ("shown", "secret")


@pytest.mark.parametrize(
    "html",
    [
        '<p style="opacity:0.9;font-size:10px;line-height:0">shown</p>',
        '<div style="font-size:0"><p style="font-size:14px">shown</p></div>',
        '<table bgcolor="navy"><td><a style="color:#fff">shown</a></table>',
        '<p style="background-color:#fff">shown</p>',
        '<style>.a {background:navy}</style><p class="a" style="color:white">shown</p>',
        '<style>@media (max-width:600px) {.b {color:red} .a {display:none}}</style><p class="a">shown</p>',
        '<body style="visibility:hidden">shown',
    ],
)
def test_common_layouts_hide_nothing(html):
    assert read_html(html)[:2] == ("shown", "")
