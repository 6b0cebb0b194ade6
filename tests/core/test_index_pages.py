from skillhub.core.extraction import page_text

TEASERS = "".join(
    f"<article><h2><a href='/{n}'>Story {n}</a></h2><time>{n} May</time><p>Teaser {n}.</p></article>" for n in range(4)
)


def test_a_list_of_articles_keeps_each_headline_link_and_date():
    text = page_text(f"<html><main>{TEASERS}</main></html>", "https://news.example/")
    assert all(f"[Story {n}](https://news.example/{n})\n\n{n} May Teaser {n}." in text for n in range(4))


def test_an_article_with_teasers_beside_it_is_still_read():
    story = "<p>" + "The river rose through the night, and the town woke to water. " * 10 + "</p>"
    assert "The river rose" in page_text(
        f"<html><main><h1>Flood</h1>{story}</main>{TEASERS}</html>", "https://a.example"
    )
