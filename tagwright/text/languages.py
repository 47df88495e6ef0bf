"""What the segmenter and the language check know of each language."""

from dataclasses import dataclass
from functools import cached_property

AUTO = "auto"
TITLES = "Mr Mrs Ms Messrs Mme Dr Drs Prof Rev Fr Hon Gen Col Lt Maj Capt Sgt Cpl Adm Cmdr Gov Sen Rep Reps Pres Mt"


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    function_words: str
    """The commonest words that are no names, so that a capital on one shows the start of a sentence."""
    titles: str
    """Abbreviations that never end a sentence, without their last full stop."""
    abbreviations: str
    """Those that may end one."""
    before_numbers: str
    """Ordinary words too, and so abbreviations only before a number."""
    inside_references: str = ""
    """Those of citations and addresses. They end a sentence only before a word such as "The"."""
    elided: str = ""
    """A pattern for what stands before an apostrophe as a word of its own, as the l of l'homme."""
    clitics: str = ""
    """A pattern for what is split from the end of a word, as the -il of dit-il."""
    joins_hyphens: bool = True
    """Whether its treebanks keep a hyphenated compound as one word."""
    marks_ordinals: bool = False
    """Whether a full stop makes a number an ordinal."""

    @cached_property
    def openers(self) -> frozenset[str]:
        return frozenset(word.capitalize() for word in self.function_words.split())

    @cached_property
    def never_last(self) -> frozenset[str]:
        titles = self.titles.split()
        return frozenset(f"{form}." for title in titles for form in (title, title[0].upper() + title[1:]))

    @cached_property
    def seldom_last(self) -> frozenset[str]:
        return self.never_last | {f"{word}." for word in self.inside_references.split()}


ENGLISH = Language(
    "en",
    "English",
    function_words="""the an this that these those he she it we they you his her its our their your my there here who
        what which when where why how nobody nothing none everyone everybody everything someone something anyone some
        many most both each every all such other others another and but or so yet if as because although though while
        since unless after before during despite however meanwhile then now also still instead later therefore thus not
        in on at by for from with without to of about is are was were has have had does did would could should been be
        please thanks than them him just very can will me""",
    titles=f"{TITLES} MR MRS v vs e.g i.e cf",
    abbreviations="""St Ft Jr Sr Inc Corp Co Ltd Pvt Pty Bros Dept Univ Assn Ave Blvd Rd Ste Attn Ph.D Esq
        Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur Thurs Fri
        Calif Cal Fla Conn Va Tex Wis Mich Minn Colo Ariz Tenn Okla Ins Mfg
        etc viz approx al eg ie lb lbs oz ext yrs""",
    before_numbers="""No Nos Vol vol Fig Figs fig Eq Sec Art Ch ch Para para Pp pp p n ca c Tel Rs Pt pt Fl Op Ex Reg
        Amdt Mass""",
    inside_references="""Apt Bldg Rm Hwy Pkwy Ln Ct Sq Cir Supp App Dist Div Crim Civ Evid Cong Sess Const ed eds edn
        Phys Lett Chem Biol Biochem Proc Natl Nat Acad Sci Soc Assoc Amer Am Int Intl Eur Med Clin Engl Mol Appl Comput
        Conf Symp Trans Res Mag Geophys Astron Astrophys Econ Psychol Educ Inst Eng Exp Environ Microbiol Immunol
        Physiol Pharmacol Neurosci Ecol Evol Genet Opt Mater Technol Syst Mech Theor Commun Philos Hist Suppl
        Stat Harv Stan Colum Annu""",
)
_OTHERS = (
    Language(
        "de",
        "German",
        function_words="""der die das den dem des ein eine einen einem einer eines ich du er sie es wir ihr man mein
            meine sein seine ihre unser unsere dieser diese dieses alle viele kein keine und oder aber doch denn dass
            weil wenn als ob wie was wer wo warum in im an am auf aus bei beim mit nach seit von vom vor zu zum zur für
            über unter durch gegen ohne um nicht auch noch nur schon sehr so da dann danach dort hier dabei damit
            deshalb außerdem leider jetzt heute ist sind war waren hat haben hatte wird werden wurde kann sich mir mich
            uns""",
        titles="Dr Prof Hr Fr Dipl Ing St bzw vgl ggf inkl exkl zzgl evtl sog ca bspw gem lt z.B d.h u.a v.a z.T i.d.R",
        abbreviations="""usw etc Mio Mrd Tsd Std Min Str Jh Chr Co Hrsg Aufl Abt geb gest allg engl dt
            Jan Feb Apr Aug Sep Sept Okt Nov Dez""",
        before_numbers="Nr Abs Art Abb Bd Kap Tab Tel Az Ziff max min",
        clitics="['’]s",
        joins_hyphens=False,
        marks_ordinals=True,
    ),
    Language(
        "es",
        "Spanish",
        function_words="""el la los las un una unos unas lo yo tú él ella ellos ellas nosotros usted me te se le les nos
            mi mis su sus este esta estos estas esto ese esa eso todo todos y o pero que qué si como cómo cuando donde
            porque aunque mientras de del a al en con sin por para desde hasta sobre entre tras según no sí ya más muy
            también además después luego así ahora hoy es son era fue fueron está están ha han había hay tiene""",
        titles="Sr Sra Srta Sres Sras Dr Dra Dña Prof Lic Ing Gral Excmo Sto Sta St Avda Av EE ej aprox vs",
        abbreviations="etc Ud Uds Vd Vds UU EE.UU Cía Ltda Inc Jr Bros dpto admón",
        before_numbers="art núm pág págs pp vol cap fig tel No",
    ),
    Language(
        "fr",
        "French",
        function_words="""le la les un une des du je tu il elle on nous vous ils elles me te se lui leur leurs mon ma
            mes son sa ses notre votre ce cet cette ces cela ça tout tous et ou mais donc car que qui quand comme si où
            de à au aux en dans sur sous avec sans par pour chez depuis après avant selon ne pas plus très aussi alors
            puis ensuite cependant est sont était été ont avait fait être y l' d' c' j' n' s' qu'""",
        titles="M MM Mr Dr Pr St Ste Mgr av apr bd cf ex env vs",
        abbreviations="etc J.-C Cie Inc Jr éd hab janv févr avr juil oct nov déc",
        before_numbers="art vol chap fig tél pp",
        elided="[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu|presqu",
        clitics="-(?:t-)?(?:ils?|elles?|on)|-(?:je|tu|nous|vous|ce|moi|toi|lui|leur|les?|la|y|en)"
        "|(?<!celui|celles?|ceux|par|jusque)-(?:là|ci)",
    ),
    Language(
        "it",
        "Italian",
        function_words="""il lo la i gli le un uno una io tu lui lei noi voi loro mi ti si ci ne mio mia suo sua questo
            questa questi queste quello tutto tutti e ed o ma che chi se come quando dove perché mentre di del della dei
            delle degli a al alla ai alle da dal dalla in nel nella nei con su sul sulla per tra fra dopo non più molto
            anche già poi quindi però ora oggi è sono era ha hanno ho essere stato l' un' c' dell' all' nell'""",
        titles="sig sigg dott dr prof avv ing arch geom rag on sen mons egr gent spett cfr es vs",
        abbreviations="ecc etc cit Inc Jr",
        before_numbers="art artt pag pagg pp vol cap fig tel",
        elided=r"\p{L}{1,12}",
    ),
    Language(
        "nl",
        "Dutch",
        function_words="""de het een ik je jij hij zij ze we wij u men mijn zijn haar hun onze deze die dit dat alle
            veel geen en of maar want dus omdat als toen terwijl hoe wat wie waar waarom in op aan bij met na naar sinds
            van voor uit over door tegen zonder om tot te volgens niet ook nog wel al zo er daar daarna hier dan nu toch
            is was waren heeft hebben had wordt worden werd kan zal zich""",
        titles="dhr mevr mw mr dr drs prof ir ing mgr St bijv bv ca incl excl resp zgn o.a d.w.z m.b.t t.o.v i.p.v",
        abbreviations="enz etc Chr jl jr sr mln mld Inc feb aug sept okt nov dec",
        before_numbers="nr blz art pag fig tel max min",
    ),
    Language(
        "pt",
        "Portuguese",
        function_words="""o a os as um uma eu tu ele ela nós eles elas você me se lhe meu minha seu sua seus suas este
            esta isto esse essa isso todos tudo e ou mas que quem como quando onde porque embora de do da dos das em no
            na nos nas num numa ao aos à às com sem por pelo pela para desde até sobre entre segundo não já mais muito
            também ainda depois assim então agora hoje é são era foi foram está estão tem têm há ser""",
        titles="sr sra srs srta dr dra prof profa eng exmo exma av sto sta St ex aprox vs",
        abbreviations="etc Cia Ltda Lda Inc Jr ed séc",
        before_numbers="art arts pág págs pp vol cap fig tel nº",
    ),
)
LANGUAGES = {language.code: language for language in (ENGLISH, *_OTHERS)}


def language_name(code: str) -> str:
    """For a message: "German (de)", or only the code of a language that has no entry."""
    return f"{LANGUAGES[code].name} ({code})" if code in LANGUAGES else f"the language {code}"
