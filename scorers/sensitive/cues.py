"""The words near a number that say what kind of number it is.

These run on a few dozen characters, so Python's `re` is safe and quicker than a call into RE2.
"""

import re
from enum import Enum, auto

from scorers.sensitive.found import words_before


class Cue(Enum):
    CARD = auto()
    PHONE = auto()
    NATIONAL_ID = auto()
    OTHER = auto()


_WORDS = {
    Cue.OTHER: (
        r"(?:gift|loyalty|sim|library) ?card|orders?|invoices?|tracking|tickets?|refs?|reference"
        r"|booking|reservation|confirmation|case|serial|isbn|issn|imei|iccid|ean|upc|gtin|sku|doi"
        r"|barcode|version|build|timestamp|epoch|transaction|parcel|shipment|item|product|part"
        r"|model|account|policy|claim|population|patent|voucher|receipt|commande|bestell\w*"
        r"|pedido|ordine|factur[ae]|rechnung\w*"
    ),
    Cue.NATIONAL_ID: (
        r"ssn|social security|social insurance|sin|national (?:id|insurance|identity)\w*|nino"
        r"|tax(?:payer)? id\w*|itin|steuer-?id\w*|idnr|bsn|burgerservicenummer|pesel|personnummer"
        r"|aadhaa?r|nhs|cpf|dni|nie|nir|sécurité sociale|codice fiscale"
    ),
    Cue.CARD: (
        r"cards?|cc|pan|visa|master ?card|amex|american express|maestro|discover|diners|jcb"
        r"|\w*karte\w*|carte|tarjeta|carta|cartão|\w*kaart\w*"
    ),
    Cue.PHONE: (
        r"(?:tele|cell)?phones?|tel|call(?:s|ed|ing)?|ring|dial|mobile|cell|landline|fax|sms"
        r"|text(?:s|ed)?|messages?|whatsapp|reach(?:ed)?|contact(?:ed)?|answering|office|desk"
        r"|(?:his|her|their|my|your|\w+['’]s) number|telefo\w+|t[eé]l[eé]\w+|handy\w*|anruf\w*"
        r"|ruf\w*|portable|appel\w+|joindre|m[oó]vil|llam\w+|cellulare|chiam\w+|celular|ligue"
    ),
}
_CUE = re.compile(
    r"(?<![^\W_])(?:"
    + "|".join(f"(?P<{cue.name}>{words})" for cue, words in _WORDS.items())
    + r")(?:number|no|id)?(?![^\W_])"
)
_PHONE_LABEL_AFTER = re.compile(r"[ \-(]{1,3}(?:office|fax|mobile|cell|home|work)\b", re.I)


def nearest_cue(text: str, start: int, end: int) -> Cue | None:
    """The last telling word before the number, or a phone's label just after it."""
    names = [match.lastgroup for match in _CUE.finditer(words_before(text, start))]
    if _PHONE_LABEL_AFTER.match(text, end):
        return Cue.PHONE
    return Cue[names[-1]] if names and names[-1] else None
