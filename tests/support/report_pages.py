"""Open a report on a phone's screen, and read its tables."""


def opened(browser, path):
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url.startswith(("data:", path.as_uri())) or faults.append(request.url))
    page.goto(path.as_uri())
    assert faults == []
    return page


def cells(page, selector):
    """The rows below the heading."""
    texts = "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    return page.locator(f"{selector} tr").evaluate_all(texts)[1:]


def printed(capsys):
    """The lines on standard output, with single spaces and no rules."""
    return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines() if line.strip(" ─")]
