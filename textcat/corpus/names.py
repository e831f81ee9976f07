"""What people call their columns and the parts of a split, in the commonest languages."""

import re
import unicodedata
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import Literal


class Role(Enum):
    """What a column's name says that it holds."""

    BODY = auto()
    DESCRIPTION = auto()  # the text, unless there is a body
    REMARK = auto()  # the text, unless there is a description: may be a note about the row
    REPLY = auto()  # may be written after the labels were given, so the text only if it is alone
    TITLE = auto()
    SUBJECT = auto()  # a title in mail, a label in a library
    LABEL = auto()
    LABELS = auto()
    GROUP = auto()  # the labels, unless a column is called that
    ID = auto()
    SPLIT = auto()
    METADATA = auto()


LABEL_ROLES = (Role.LABEL, Role.LABELS)
NAMES = {
    Role.BODY: """text texts body content contents message fulltext bodytext
        inhalt nachricht texte contenu corps texto contenido cuerpo mensaje testo contenuto
        messaggio conteudo mensagem tekst inhoud bericht teksti tresc wiadomosc metin icerik
        текст содержание сообщение 文本 内容 正文 本文 テキスト 텍스트 내용 본문 النص نص""",
    Role.DESCRIPTION: """description desc article story sentence utterance tweet post question
        review document doc narrative complaint plot synopsis overview transcript query input
        beschreibung artikel satz frage descripcion pregunta frase descrizione descricao
        omschrijving beschrijving beskrivning beskrivelse kuvaus opis aciklama описание отзыв
        描述 説明 설명""",
    Role.REMARK: """comment comments feedback details
        kommentar commentaire comentario commento комментарий 评论 コメント""",
    Role.REPLY: """resolution response responses reply replies answer solution fix outcome cause
        action workaround closure closing explanation rationale justification reasoning
        note notes remark remarks antwort losung bemerkung notiz reponse respuesta solucion
        resolucion resposta solucao risposta soluzione antwoord oplossing odpowiedz
        ответ решение 回复 答复 回答 対応 답변""",
    Role.TITLE: """title headline heading summary abstract subtitle titel uberschrift betreff
        zusammenfassung titre objet resume titulo asunto resumen titolo oggetto resumo rubrik
        otsikko tytul baslik заголовок название 标题 標題 タイトル 件名 제목 عنوان""",
    Role.SUBJECT: "subject sujet assunto onderwerp temat konu amne emne тема 主题",
    Role.LABEL: """label tag topic category class intent target genre emotion theme
        classification kategorie thema klasse schlagwort categorie etiquette classe categoria
        etiqueta tema clase etichetta argomento kategori kategoria luokka etiket etykieta
        категория метка класс рубрика 标签 標籤 类别 類別 分类 ラベル カテゴリ カテゴリー 分類 タグ
        라벨 레이블 분류 카테고리 태그 تصنيف""",
    Role.LABELS: """labels tags topics categories classes intents targets genres emotions themes
        subjects subjecturis cats kategorien themen klassen schlagworte schlagworter etiquettes
        categorias etiquetas temas etichette argomenti categorieen kategorier tagi
        категории метки теги темы""",
    Role.GROUP: """type kind sentiment keywords keyword codes department queue team section
        component components product group subcategory typ abteilung tipo""",
    Role.ID: "id identifier uid uuid guid pk key docid newid pmid nr no number nummer numero 编号",
    Role.SPLIT: "split subset partition set mluse",
    Role.METADATA: """date time timestamp created updated modified published year month day
        author reviewer agent user username reporter assignee owner annotator customer sender
        from to cc email phone url link source file filename path priority severity status state
        language lang country city channel score rating stars votes count length confidence index
        age price amount likes views
        fold datum zeit autor verfasser prioritat quelle sprache auteur priorite statut langue
        fecha prioridad estado idioma autore дата автор приоритет статус 日期 作者 日付""",
}
ABOUT_LABELS = {"n", "nb", "num", "no of", "number of", "count", "total", "has"}  # as in "num_tags"

Side = Literal["train", "dev", "test"]  # of a split
SIDES: dict[str, Side] = {
    **dict.fromkeys(("train", "training", "trainset"), "train"),
    **dict.fromkeys(("dev", "val", "valid", "validate", "validation", "devset"), "dev"),
    **dict.fromkeys(("test", "testing", "testset"), "test"),
}


def words_of(name: str) -> list[str]:
    """Without case, accents or numbering: "TicketText (2)" gives ticket and text."""
    name = re.sub(r"(?<!\b\w)#$", " number", name.replace("(s)", "s"))  # "Ticket #", not "C#"
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", spaced.casefold()))
    return re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", bare))


ROLES = {word: role for role, names in NAMES.items() for word in words_of(names)}


@lru_cache(1024)
def role_of(name: str) -> Role | None:
    """The role of a name that is exactly one of those above."""
    return ROLES.get("".join(words_of(name)))


@lru_cache(1024)
def hinted_role(name: str) -> Role | None:
    """The role of a longer name, such as "review_text", "label_name" or "Date received"."""
    if role := role_of(name):
        return role
    words = words_of(name)
    roles = [ROLES.get(word) for word in words]
    if not roles or len(roles) > 4:
        return None
    if roles[-1] in (Role.ID, Role.METADATA):
        return roles[-1]
    if roles[-1] in LABEL_ROLES and " ".join(words[:-1]) in ABOUT_LABELS:
        return Role.METADATA
    labels = [role for role in roles if role in LABEL_ROLES]
    if not labels and roles[-1] is not Role.GROUP and _is_reply(words):
        return Role.REPLY
    return labels[-1] if labels else roles[-1] or roles[0]


def _is_reply(words: list[str]) -> bool:
    """Such as "resolution_text" and "Agent comment"."""
    is_prose = ROLES.get(words[-1]) in (Role.REMARK, Role.BODY)
    by_staff = is_prose and words[0] in ("agent", "staff", "internal")
    return by_staff or Role.REPLY in map(ROLES.get, words)


def is_id_name(name: str) -> bool:
    """Such as "ticket_id", but not "user_id" or "label_id"."""
    if hinted_role(name) is not Role.ID:
        return False
    return role_of(words_of(name)[0]) not in (*LABEL_ROLES, Role.METADATA)


def is_side(cell: str) -> bool:
    """Whether a split column may hold this."""
    return cell.lower() in SIDES or cell.lower() in ("", "unassigned")


def side_of(name: str) -> Side | None:
    """For names such as `test`, `cooking.valid` and `20news-bydate-train`."""
    sides = {SIDES[word] for word in re.findall("[a-z]+", name.lower()) if word in SIDES}
    return sides.pop() if len(sides) == 1 else None


def untrained_sides(labelled: Iterable[Side | None]) -> set[Side | None]:
    """Given the sides that have labels, those whose unlabelled texts training must not see."""
    present = set(labelled)
    return {"test", held_out_side(present) or "test"} if "train" in present else set()


def held_out_side(sides: Iterable[Side | None]) -> Side | None:
    """The test side beside a training side; failing that, the development side."""
    present = set(sides)
    if "train" not in present:
        return None
    return "test" if "test" in present else "dev" if "dev" in present else None
