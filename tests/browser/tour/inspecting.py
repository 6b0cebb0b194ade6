"""Looks at what a page shows: with axe-core, in light and dark, at a desk's width and at a phone's."""

from importlib.resources import files

AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
DESK, PHONE = {"width": 1280, "height": 800}, {"width": 320, "height": 640}
# Markup can differ by width, but only colours by scheme. So two looks use every rule, and the third those of colour.
LOOKS = [
    ("light", DESK, {}),
    ("dark", DESK, {"runOnly": ["color-contrast", "link-in-text-block"]}),
    ("dark", PHONE, {}),
]

VIOLATIONS = """async ([within, options]) => {
  for (const each of document.getAnimations()) if (each.effect.getComputedTiming().endTime < Infinity) each.finish();
  const { violations } = await axe.run(within, { resultTypes: ["violations"], ...options });
  return violations.flatMap(({ id, nodes }) => nodes.map((at) => `${id} at ${at.target}: ${at.failureSummary}`));
}"""
# Code and tables may scroll within their own box. The page may not.
OVERFLOWS = """() => [...document.querySelectorAll("html, main, .scroll, .bar, :popover-open, dialog[open]")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => `${box.localName}.${box.className} is ${box.scrollWidth - box.clientWidth}px too wide`)"""
UNFOLD = "() => document.querySelectorAll('details').forEach((each) => { each.name = ''; each.open = true; })"


def faults_of(page):
    """With everything unfolded, and then with each popover open."""
    page.evaluate(UNFOLD)
    page.evaluate(AXE)
    page.locator(".htmx-request").first.wait_for(state="detached")
    faults = {}
    for scheme, size, options in LOOKS:
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        found = page.evaluate(VIOLATIONS, ["html", options]) + page.evaluate(OVERFLOWS)
        for popover in page.locator("main [popover]:not(:popover-open)").element_handles():
            popover.evaluate("popover => popover.showPopover()")
            if popover.is_visible():
                found += page.evaluate(VIOLATIONS, [popover, options]) + page.evaluate(OVERFLOWS)
            popover.evaluate("popover => popover.hidePopover()")
        for fault in found:
            faults.setdefault(" ".join(fault.split()), f"{scheme}, {size['width']}px")
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(DESK)
    return [f"({look}) {fault}" for fault, look in faults.items()]
