"""Folders, and what each is for."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum


class Role(StrEnum):
    INBOX = "inbox"
    JUNK = "junk"
    SENT = "sent"
    TRASH = "trash"
    DRAFTS = "drafts"
    ARCHIVE = "archive"
    ALL = "all"
    """A view of mail kept elsewhere, like Gmail's All Mail or Starred. Never train or file from it."""
    ORDINARY = "ordinary"


@dataclass(frozen=True)
class Folder:
    name: str
    role: Role = Role.ORDINARY
    delimiter: str = "/"
    """Empty on a server with no hierarchy."""

    @property
    def path(self) -> tuple[str, ...]:
        return tuple(self.name.split(self.delimiter)) if self.delimiter else (self.name,)


# RFC 6154, and RFC 8457 for \Important.
_SPECIAL_USE = {
    r"\junk": Role.JUNK,
    r"\sent": Role.SENT,
    r"\trash": Role.TRASH,
    r"\drafts": Role.DRAFTS,
    r"\archive": Role.ARCHIVE,
    r"\all": Role.ALL,
    r"\flagged": Role.ALL,
    r"\important": Role.ALL,
}

# The likeliest name comes first.
_USUAL_NAMES = {
    Role.JUNK: "junk, junk email, junk e-mail, junk mail, spam, bulk mail, bulk, junk-e-mail, spamverdacht, "
    "courrier indésirable, indésirables, pourriel, correo no deseado, posta indesiderata, lixo eletrônico, "
    "ongewenste e-mail, skräppost, wiadomości-śmieci, спам, нежелательная почта, "
    "迷惑メール, 垃圾邮件, 垃圾郵件, 정크 메일, unerwünscht, lixo eletrónico, roskaposti, nevyžádaná pošta, "
    "uønsket mail, søppelpost, gereksiz e-posta, levélszemét",
    Role.SENT: "sent, sent items, sent messages, sent mail, sent-mail, gesendet, gesendete elemente, "
    "gesendete objekte, envoyés, éléments envoyés, enviados, elementos enviados, itens enviados, "
    "posta inviata, verzonden items, skickat, wysłane, отправленные, 送信済みアイテム, 已发送",
    Role.TRASH: "trash, deleted items, deleted messages, deleted, bin, papierkorb, gelöscht, "
    "gelöschte elemente, corbeille, éléments supprimés, papelera, elementos eliminados, lixeira, "
    "itens excluídos, cestino, posta eliminata, prullenbak, verwijderde items, papperskorgen, kosz, "
    "корзина, удаленные, ゴミ箱, 削除済みアイテム, 已删除, deleted mail, gelöschte objekte, mülleimer, "
    "messages supprimés, itens eliminados, lixo, elementy usunięte, удалённые, кошик, видалені, koš, "
    "odstraněná pošta, papirkurv, slettet post, slettede elementer, borttaget, roskakori, poistetut, kuka, "
    "törölt elemek, çöp kutusu, silinmiş öğeler, 휴지통, 지운 편지함, 已删除邮件, 垃圾桶, 刪除的郵件",
    Role.DRAFTS: "drafts, draft, entwürfe, brouillons, borradores, rascunhos, bozze, concepten, utkast, "
    "черновики, 下書き, 草稿箱",
    Role.ARCHIVE: "archive, archives, archiv, archivo, arquivo, archivio, archief, arkiv, архив",
    Role.ALL: "all mail",
}
_ROOTS = {"inbox", "[gmail]", "[google mail]"}


def recognise(listing: Iterable[tuple[str, str, Iterable[str]]]) -> list[Folder]:
    """Turn LIST's names, delimiters and attributes into the folders that can hold mail.

    Several may share a role, since mail clients each make their own Trash or Sent. The inbox comes
    first, then the folders that the server marks, then those with a usual name, then the rest.
    """
    ranked = []
    for name, delimiter, attributes in listing:
        marks = [attribute.lower() for attribute in attributes]
        if r"\noselect" not in marks and r"\nonexistent" not in marks:
            folder = Folder(name, delimiter=delimiter)
            rank, role = _role(folder, marks)
            ranked.append((rank, replace(folder, role=role, name=canonical(name))))
    return [folder for _, folder in sorted(ranked, key=lambda pair: (pair[0], pair[1].name.casefold()))]


def canonical(name: str) -> str:
    """INBOX is the one name whose case does not matter (RFC 3501, 5.1)."""
    return "INBOX" if name.upper() == "INBOX" else name


def with_role(folders: Iterable[Folder], role: Role) -> Folder | None:
    """The folder to use for a role."""
    return next((folder for folder in folders if folder.role is role), None)


def _role(folder: Folder, marks: list[str]) -> tuple[tuple[int, int], Role]:
    if canonical(folder.name) == "INBOX":
        return (0, 0), Role.INBOX
    for mark, role in _SPECIAL_USE.items():
        if mark in marks:
            return (1, 0), role
    *parents, leaf = (part.casefold() for part in folder.path)
    if len(parents) <= 1 and _ROOTS.issuperset(parents):
        for role, names in _USUAL_NAMES.items():
            if leaf in (usual := names.split(", ")):
                return (2, usual.index(leaf)), role
    return (3, 0), Role.ORDINARY
