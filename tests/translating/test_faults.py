import pytest

from agents.translator.faults import fault_in

TERMS = {"Studio": "Studio", "invoice": "Rechnung", "pro forma invoice": "Vorabbeleg"}


@pytest.mark.parametrize(
    ("language", "original", "text"),
    [
        ("de", "It costs $1,500.50, or 12.5% more.", "Es kostet 1.500,50 $, also 12,5 % mehr."),
        ("de", "It starts on 1 March 2027 at 3 pm.", "Es beginnt am 01.03.2027 um 15 Uhr."),
        ("de", "It starts on 2027-03-01.", "Es beginnt am 1. März 2027."),
        ("de", "We have 2.5 million users and 3 plans.", "Wir haben 2,5 Millionen Nutzer und drei Tarife."),
        ("de", "Small studios send invoices.", "Kleine Ateliers senden Rechnungen."),
        ("de", "Send a pro forma invoice.", "Senden Sie einen Vorabbeleg."),
        ("de", "Version 2.4 is out.", "Version 2.4 ist da."),
        ("ja", "It costs $9 a month from March 1, 2027.", "2027年3月1日から1か月9ドルです。"),
        ("ja", "It sends three: 3, 7 and 14 days later.", "3、7、14日後の計3回送ります。"),
        ("ja", "We have 2.5 million users.", "ユーザーは250万人です。"),
        (
            "ja",
            "See [the prices](https://a.example/p) or `--help`.",
            "[料金](https://a.example/p)か`--help`へ。",
        ),
        ("fr", "It costs €1,500.", "Cela coûte 1\u202f500 €."),
        ("pl", "We have 2 million users.", "Mamy 2 miliony użytkowników."),
    ],
)
def test_the_local_form_of_the_same_value_passes(language, original, text):
    assert fault_in(text, original, ("en", language), TERMS) == ""


@pytest.mark.parametrize(
    ("language", "original", "text", "fault"),
    [
        ("de", "It costs $9.", "Es kostet 19 $.", "lacks the figure $9"),
        ("de", "It costs $1,500.", "Es kostet 1,500 $.", "lacks the figure $1,500"),
        ("de", "It costs $9.", "Es kostet 9 €.", "currency"),
        ("de", "It fell to −5 °C.", "Es fiel auf 5 °C.", "minus sign"),
        ("de", "It is cheap.", "Es kostet nur 5 $.", "adds the figure"),
        ("de", "We have 2 billion.", "Wir haben 2 Billionen.", "lacks the figure"),
        ("de", "It ends on 5 March.", "Es endet am 5. April.", "month"),
        ("ja", "It ends on 3 April.", "3月4日に終わります。", "month"),
        ("ja", "We have 2.5 million users.", "ユーザーは25万人です。", "lacks the figure"),
        ("pl", "It costs 1.5 each.", "Kosztuje 1,7.", "lacks the figure"),
        ("de", "See [this](https://a.example/en).", "Siehe [das](https://a.example/de).", "a.example/en"),
        ("de", "See [this](https://a.example).", "Siehe https://a.example", "link"),
        ("de", "Run `make all`.", "Starte `mach alles`.", "make all"),
        ("de", "Hello.", "Hallo <script>x</script>.", "adds the tag"),
        ("de", "| Plan | Price |", "| Tarif und Preis |", "cells"),
        ("de", "Hello.", "# Hallo.", "shape"),
        ("de", "Send the invoice.", "Senden Sie die Faktura.", "Rechnung"),
        ("de", "Try Studio.", "Testen Sie Atelier.", "Studio"),
        ("de", "You can cancel it at any time.", "You can cancel it at any time.", "not translated"),
    ],
)
def test_a_change_is_found(language, original, text, fault):
    assert fault in fault_in(text, original, ("en", language), TERMS)
