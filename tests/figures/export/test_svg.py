import re
from xml.etree import ElementTree


def test_svgs_need_no_font_and_can_share_a_page(case, read):
    results, ids = case("awkward"), []
    for name in ("scores", "loadings", "heatmap", "boxplots", "circle"):
        svg = read(results.figure(name)).document()
        elements = list(ElementTree.fromstring(svg).iter())
        tags = {element.tag.partition("}")[2] for element in elements}
        assert tags <= {"svg", "defs", "g", "path", "use", "rect", "title", "clipPath"}
        own = [element.get("id") for element in elements if element.get("id")]
        assert set(re.findall(r'(?:href="|url\()#(\w+)', svg)) == set(own)
        ids += own
    assert len(ids) == len(set(ids))
