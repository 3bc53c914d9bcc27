import random
import string

from tests.browser.qr_reader import load_decoder
from tests.browser.visitors import BLANK

# The bytes that each version holds at level L, by ISO/IEC 18004.
CAPACITIES = [17, 32, 53, 78, 106, 134, 154, 192, 230, 271, 321, 367, 425, 458, 520, 586, 644, 718, 792, 858]
ROUND_TRIP = """async (texts) => {
  const { qrModules } = await import("/static/lib/qr.js");
  return texts.map((text) => {
    const rows = qrModules(text);
    if (!rows) return null;
    const side = 2 * (rows.length + 8);
    const pixels = new Uint8ClampedArray(4 * side * side).fill(255);
    for (let at = 0; at < side * side; at += 1) {
      const [row, column] = [at / side, at % side].map((place) => Math.floor(place / 2) - 4);
      if (rows[row]?.[column]) pixels.fill(0, 4 * at, 4 * at + 3);
    }
    const code = jsQR(pixels, side, side);
    return [code?.version, code?.data];
  });
}"""


def test_another_decoder_reads_every_version_full_and_padded(visit):
    chance = random.Random(18004)
    cases = [[1, "Zoë 🃏"]]
    for version, (least, most) in enumerate(zip([0, *CAPACITIES], CAPACITIES, strict=False), 1):
        for size in (least + 1, most):
            cases.append([version, "".join(chance.choices(string.printable, k=size))])
    page = visit(BLANK).page
    load_decoder(page)
    assert page.evaluate(ROUND_TRIP, [*(text for _, text in cases), "x" * 859]) == [*cases, None]
