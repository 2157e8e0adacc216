"""Classes of words that mark the fields of a reference. The weights say what each is worth."""

_WORDS = {
    "month": "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april "
    "june july august september october november december spring summer fall autumn winter "
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre januar "
    "februar märz juni juli oktober dezember",
    "meeting": "proc proceedings procs conference conf workshop symposium symp congress meeting "
    "colloquium colloque convention annual actes advances handbook encyclopedia readings",
    "series": "lecture lncs lnai series notes collection coll",
    "journal": "journal trans transactions review rev letters lett annals ann bulletin bull acta "
    "quarterly magazine communications comm commun revue zeitschrift revista archives surveys "
    "notices newsletter phys chem biol med sci res math comput",
    "society": "acm ieee siam aaai ijcai usenix ifip sigplan sigmod spie international intl int "
    "national european american society association",
    "editor": "ed eds editor editors edited hrsg hg dir éd éds coord",
    "edition": "edition edn aufl auflage revised reprint reprinted",
    "translator": "translated transl trad traduit übers translation",
    "page": "p pp page pages pg pgs",
    "volume": "vol vols volume no nr number issue num bd band tome n° part",
    "report": "technical tech report rep tr thesis dissertation diss phd masters master msc "
    "doctoral memo manuscript thèse working",
    "status": "appear submitted forthcoming unpublished preparation available accepted preprint "
    "retrieved accessed draft personal communication also online",
    "school": "university univ universität universitat université universite universidad institute "
    "inst institut department dept school college laboratory laboratories lab labs center centre "
    "division faculty corporation inria cmu carnegie mellon",
    "publisher": "press verlag springer springerverlag wiley sons kaufmann kaufman morgan elsevier "
    "kluwer addison wesley addisonwesley prentice prenticehall mcgrawhill erlbaum routledge "
    "publishers publishing publications publ books inc ltd co northholland blackwell macmillan "
    "penguin sage pergamon plenum ablex freeman gallimard seuil éditions editions presses mit",
    "city": "york london paris berlin cambridge oxford boston chicago san los francisco mateo "
    "diego angeles altos jose palo alto menlo washington amsterdam heidelberg dordrecht tokyo "
    "philadelphia pittsburgh seattle portland austin denver atlanta baltimore princeton berkeley "
    "stanford toronto montreal vancouver sydney edinburgh vienna wien munich münchen frankfurt "
    "stuttgart leipzig madrid barcelona rome roma milan milano geneva zurich stockholm beijing "
    "moscow hillsdale englewood cliffs amherst irvine orlando ithaca madison arbor orleans",
    "region": "usa uk england germany france italy japan canada australia netherlands spain sweden "
    "switzerland austria china india israel scotland finland denmark belgium greece portugal "
    "california calif massachusetts mass texas florida illinois pennsylvania michigan oregon "
    "colorado virginia maryland ohio jersey",
    "joiner": "and et und y al",
    "in": "in dans",
    "particle": "van von de der den di du la le del jr",
    "function": "the of for on to with from by an a at as using via towards toward into its is are "
    "des les pour sur die das zur für",
}
_STATES = "AL AZ CA CO CT DC FL GA IL LA MA MD MI MN MO NC NH NJ NM NY OH OR PA TN TX UT VA WA WI"
STATES = frozenset(_STATES.split())
CLASSES = {word: name for name, words in _WORDS.items() for word in words.split()}
