"""What a page says of its plain parts must be what Chrome says of them."""

import json
import random

WORDS = ("Ada", " two  words ", "x", " ", "\n", "é&nbsp;ü", "1.", "long " * 30, "<!-- c -->")
EXTRAS = (
    *[""] * 40,
    "hidden", "inert", "title=Tip", "tabindex=0", "aria-label=Named", "aria-hidden=true",
    "aria-disabled=true", "role=presentation", "role=button", "role=group", "role=grid",
    "contenteditable", "onclick=0", "class=starred", "class=sealed",
    *(f"style='{rule}'" for rule in (
        "display:block", "display:inline", "display:inline-block", "display:flex", "float:left",
        "display:contents", "visibility:hidden", "text-transform:uppercase", "cursor:pointer",
        "overflow:auto;height:9px", "white-space:pre", "position:absolute", "opacity:0",
        "list-style:none",
    )),
)  # fmt: skip
LEAVES = (
    "<br>", "<input {}>", "<input aria-label=Note value=' v ' {}>", "<input placeholder=Find {}>",
    "<input type=search value=q {}>", "<input type=email value=no {}>", "<input disabled>",
    "<input type=password value=secret>", "<input type=checkbox checked aria-label=On {}>",
    "<label {}>Town <input></label>", "<label><input type=checkbox {}> Agree</label>",
    "<img alt=Logo {}>", "<img alt='' {}>", "<select><option>One</select>",
)  # fmt: skip
INLINE = ("span", "b", "i", "em", "strong", "code", "small", "a href=#", "a", "button", "label")
BLOCKS = ("div", "div", "p", "h2", "nav", "article", "section", "details", "fieldset disabled")
SHOW = """
    document.body.innerHTML = `<style>.starred::after { content: "*" }</style>`;
    for (const innerHTML of %s) {
        document.body.append(Object.assign(document.createElement("main"), { innerHTML }));
    }
    for (const host of document.querySelectorAll("div.sealed, span.sealed, p.sealed")) {
        host.attachShadow({ mode: "closed" }).innerHTML = "<button>Sealed</button>";
    }
"""


def markup(dice, depth, inline=False):
    def wrap(tag, inner):
        return f"<{tag} {dice.choice(EXTRAS)}>{inner}</{tag.split()[0]}>"

    def several(make):
        return "".join(make() for _ in range(dice.randint(1, 3)))

    def inside(inline=False):
        return several(lambda: markup(dice, depth - 1, inline))

    kind = dice.choice("wwl" if depth == 0 else "wwlii" if inline else "wliibbbut")
    match kind:
        case "w":
            return dice.choice(WORDS)
        case "l":
            return dice.choice(LEAVES).format(dice.choice(EXTRAS))
        case "i":
            return wrap(dice.choice(INLINE), inside(inline=True))
        case "b":
            return wrap(dice.choice(BLOCKS), inside())
        case "u":
            return wrap(dice.choice(("ul", "ol")), several(lambda: wrap("li", inside())))
        case _:
            rows = several(lambda: wrap("tr", several(lambda: wrap("td", inside(inline=True)))))
            return wrap("table", dice.choice(("", "<tr><th>Head")) + rows)


def test_random_pages_read_the_same_either_way(visit):
    agent, dice = visit("inner"), random.Random(0)
    pieces = [markup(dice, 3) for _ in range(300)]
    agent.js(SHOW % json.dumps(pieces))
    quick = agent("snapshot", "--max-chars", 10**6)["text"]
    assert agent("snapshot", "--max-chars", 10**6)["text"] == quick
    agent.js("document.documentElement.role = 'document'")  # A role leaves all below it to Chrome.
    assert quick.splitlines() == agent("snapshot", "--max-chars", 10**6)["text"].splitlines()


def test_a_part_that_was_read_before_is_read_afresh(visit):
    agent = visit("large")
    agent("snapshot")
    agent.js("""
        save1.textContent = "Saved";
        save2.parentNode.firstChild.attachShadow({ mode: "closed" }).innerHTML = "Sealed";
    """)
    text = agent("snapshot")["text"]
    assert 'button "Saved"' in text
    assert 'text "Sealed"' in text
    assert 'text "Item 2"' not in text
