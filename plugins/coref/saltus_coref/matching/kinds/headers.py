"""What headers say in English, German, French, Spanish, Italian, Portuguese, Dutch, Polish and
the Nordic languages."""

import re
import unicodedata

_BORN = (
    r"birth\w*|born|dob|geb(urt\w*|oren|oorte\w*)?|naissance|nacimiento|nascita|nascimento"
    r"|urodzenia|fod(sel\w*|t|d)|fodelse\w*|syntyma\w*"
)
# The first that matches a whole word of the header, or a run of them, decides.
_PATTERNS = {
    "doi": r"doi|pmid|pubmed id",
    "isbn": r"isbn\d*",
    "email": r"e ?mail\w*|mail|courriel|correo|e ?post|sahkoposti",
    "phone": r"\w*phone\w*|tel|tele[fp]\w*|mobil\w*|cell|fax|handy|tlf|movil|celular|cellulare"
    r"|portable|puhelin|gsm",
    "coordinate": r"lat|latitud\w*|lng|lon|long|longitud\w*|breitengrad|langengrad",
    "postcode": r"zip\w*|post ?code|postal\w*|plz|postleitzahl|cp|^cap$|cep|post ?n(umme)?r"
    r"|pocztowy|eircode|postinumero",
    "place": r"\w*city|town|village|suburb|county|country|state|province|provincia|region\w*"
    r"|district|locality|neighbou?rhood|\w*place|\w*(wohn|geburts)ort|ort|stadt|(bundes)?land|ville"
    r"|commune|pays|lieu|ciudad|cidade|localidad|poblacion|municipio|pais|lugar|citta|comune|luogo"
    r"|\w*plaats|stad|gemeente|miasto|miejscowosc|kraj|poststed|postort|kommune?|kaupunki",
    "born": _BORN + r"|yob",
    "sex": r"sex[eo]?|gender|geschlecht|genero|sesso|geslacht|plec|kj?on+|sukupuoli|salutation"
    r"|anrede|civilite|aanhef",
    "full-name": r"full ?name|first (and )?(sur|last) ?name|nom complet|nombre completo"
    r"|nome completo|volledige naam|imie i nazwisko|vor und nachname|nom (et )?prenom",
    "suffix": r"suffix|generation",
    "words": r"middle\w*|maiden|nick ?name|alias|user ?name|login|initials?|tussenvoegsel",
    "given-name": r"first ?names?|^first$|^given$|given ?names?|fore ?names?|christian name"
    r"|f ?name|vornamen?|prenoms?|voornaam|voornamen|imie|for?navn|fornamn|etunimi|primeiro nome",
    "family-name": r"last ?name|^last$|surname|^family$|family ?name|l ?name|nachname|familienname"
    r"|zuname|nom de famille|apellidos?\d?|cognome|sobrenome|apelido|achternaam|nazwisko"
    r"|e[ft]ternavn|efternamn|sukunimi",
    "unit": r"(street|house|building|flat|door) ?(number|no|nr|num)|^(flat|unit|apt|apartment"
    r"|suite)( (number|no))?$|haus ?(nummer|nr)|huis ?(nummer|nr)|civico|nr domu",
    "address": r"(?<!ip )(?<!web )\w*add?res+e?\w*|addr\d?|street\w*|stra(ss|ß)e|anschrift|rue|voie"
    r"|direccion|calle|domicilio|indirizzo|endereco|morada|rua|straat\w*|ulica|gata|osoite",
    "model-number": r"model ?(no|nr|num|number)?$|mpn|part ?(no|number)|modell",
    "national-id": r"ssn|soc(ial)? sec\w*|nhs|nino|passport|national (id|insurance|n\w+)|npi|vat"
    r"|tax ?id|health ?(card|n[ou]\w*)|ein|duns|lei|orcid|bsn|pesel|nif|cif|dni|cpf|cnpj|sire[nt]"
    r"|codice fiscale|partita iva|personnummer|kvk\w*|steuer\w*|aadhaar",
    "serial-number": r"serial\w*|serien\w*|vin|imei|mac address|asset ?(tag|id|n\w+)|tail ?n\w+"
    r"|(number|licen[cs]e) ?plate|plate|kennzeichen|immatriculation|matricula",
    "identifier": r"mrn|iban|ean\d*|upc|gtin|barcode|sku|kunden ?(nummer|nr)"
    r"|(customer|client|patient|member|student|employee|person|company|registration|licen[cs]e)"
    r" ?(id|no|nr|num|number)",
    "origin": r"^((data|lead|record) )?(source|quelle|fuente)( (file|system|list|name))?$|^file$",
    "category": r"\w*type|typ|tipo|categor\w*|kategorie|genre|status|language|occupation|job\w*"
    r"|profession|beruf|position|role|industry|sector|colou?r|format|currency",
    "people": r"authors?|editors?|co ?authors?|creators?|artists?|performers?|composers?|writers?"
    r"|directors?|actors?|starring|cast|inventors?|owner|manager|contact( name| person)?$"
    r"|autor\w*|auteurs?|verfasser|kunstler|interpret|artist[ea]|father|mother|parent|spouse",
    "parent": r"journal|venue|book ?title|source title|publication( title)?$|conference|publisher"
    r"|album|series|brand|manufacturer|make|maker|marke|marque|marca|merk|hersteller|fabricant\w*"
    r"|zeitschrift|revue|revista|rivista|verlag|editeur|employer|agency",
    "edition": r"edition|auflage|edicion|edizione|edicao|druk|wydanie",
    "volume": r"^(volume|vol|issue|band|heft|tome|jahrgang)$",
    "pages": r"^((start|first) )?(pages?|pp|seiten?|paginas|pagine)( start)?$",
    "entry-date": r"creat\w*|updat\w*|modif\w*|sign(ed)? ?up|regist\w*|join\w*|added|enter\w*"
    r"|entry|import\w*|export\w*|since|last|latest|first|erstellt|geandert|angelegt",
    "year": r"year|yr|vintage|millesime|\w*jahr|annee|ano|anno|\w*jaar|rok|vuosi",
    "month": r"month|monat|mois|mes|mese|maand|miesiac|ma+ned|manad",
    "day": r"day|tag|jour|dia|giorno|dag|dzien",
    "price": r"price|cost|\w*preis|prix|precio|prezzo|preco|prijs|cena|pris",
    "amount": r"amount|amt|^((order|invoice|grand|line) )?total$|debit|credit|paid|payment|fee"
    r"|donation|betrag|montant|importe|importo|bedrag|kwota|belopp?",
    "measure": r"total|\w*weight|height|width|length|duration|size|dimensions|salary|revenue"
    r"|rating|score|quantity|qty|age|gewicht|poids|peso",
    "description": r"descri\w*|desc|abstract|summary|notes?|comments?|remarks?|about|details"
    r"|beschreibung|bemerkung\w*|omschrijving|opis|tracks|keywords|tags",
    "product": r"^(product|item|article|produkt|artikel|produit|producto|prodotto|produto)"
    r" ?(name|title|naam)?$|bezeichnung|designation|libelle",
    "organisation": r"compan(y|ies)\w*|organi[sz]a\w*|org|business|firm[ae]?|firmenname|supplier"
    r"|vendor|institution|affiliation|school|hospital|restaurant|unternehmen|lieferant|entreprise"
    r"|societe|raison sociale|fournisseur|empresa|razon social|proveedor|azienda|ragione sociale"
    r"|bedrijf\w*|leverancier|foretag|virksomhed|yritys",
    "title": r"title|titel|titre|titulo|titolo|tytul|tittel|song|track( name)?$|film|movie",
    "name": r"\w*names?\d?|nom|nombre|nome|naam|nazwa|navn|namn|nimi|^(customer|client|cliente"
    r"|kunde|klant|person|patient|member|donor|student|employee)$",
}
_SERIAL = re.compile(r"\b(id|code|key|count|url|link)$")
IDENTIFIERS = ("national-id", "serial-number", "identifier")
_MAY_BE_CODES = ("doi", "isbn", "postcode", "model-number", "sex", *IDENTIFIERS)


def words_of(header: str) -> str:
    """Return a header's words, without case or accents."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()
    spaced = spaced.translate({ord("ø"): "o", ord("ł"): "l"})
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced))
    return " ".join(re.findall(r"[^\W_]+", bare))


def hints(header: str) -> list[str]:
    """Return what a header may mean, the likeliest first. The cells have the last word."""
    words = words_of(header)
    found = [kind for kind, pattern in _PATTERNS.items() if re.search(rf"\b(?:{pattern})\b", words)]
    return [kind for kind in found if kind in _MAY_BE_CODES or not _SERIAL.search(words)]
