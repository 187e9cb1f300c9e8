from pcareport.publish.page import passages, with_navigation, without_links_to

PAGE = """<html><head><script>"<body>"</script></head>
<body class="a"><nav><h2 id="toc">Contents</h2></nav>
<section id="sec-a"><h2><span>1</span> The data</h2><p>Pe<em>tals</em> &lt;b&gt;</p><p>differ.</p>
<table><tr><td>row 7</td></tr></table><svg><title>row 8</title></svg></section>
<h2 id="sec-b">Method</h2><p><a class="x" href="tables/a%20b.csv">all</a> <a href="tables/c.csv">some</a></p>
</body></html>"""


def test_search_gets_the_prose_by_section_and_no_rows():
    assert passages(PAGE) == [("sec-a", "1 The data", "Petals <b> differ."), ("sec-b", "Method", "all some")]


def test_only_links_to_withheld_files_become_text():
    assert '<p>all (not published) <a href="tables/c.csv">some</a></p>' in without_links_to(
        PAGE, {"tables/a b.csv"}
    )


def test_the_bar_opens_the_real_body():
    page = with_navigation(PAGE, {"<Back>": "../index.html"})
    assert (
        '<body class="a"><nav class="site-bar" aria-label="Site"><a href="../index.html">&lt;Back&gt;' in page
    )
    assert '<script>"<body>"</script>' in page
