"""What requests and answers look like. Answers are declared only for the OpenAPI schema."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from textcat.categorizer import Policy, Status
from textcat.corpus.wording import counted
from textcat.errors import OptionError

Count = Annotated[int, Field(ge=0, le=1_000_000)]
Id = str | Annotated[int, Field(ge=-(2**63), lt=2**64)]
Ids = Annotated[list[Id], Field(fail_fast=True)]
LabelName = Annotated[str, Field(max_length=10_000)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    top: Count = Field(5, description="List this many topics, and all that are assigned.")
    threshold: float | None = Field(None, description="Use this threshold, not the learned ones.")
    min_labels: Count | None = Field(None, description="Assign at least this many topics.")
    max_labels: Count | None = Field(None, ge=1, description="Assign at most this many topics.")
    precision: float | None = Field(
        None, ge=0, le=1, description="Mark for review what is not expected right at this rate."
    )
    exclude: list[LabelName] = Field(
        default_factory=list, max_length=100, description="Withhold these topics."
    )
    explain: bool = Field(False, description="Give each topic its evidence.")
    why: list[LabelName] = Field(
        default_factory=list, max_length=100, description="Explain these topics too."
    )
    highlight: bool = Field(False, description="Explain, and cut the text at its evidence.")

    @property
    def explains(self) -> bool:
        return self.explain or self.highlight or bool(self.why)

    @property
    def policy(self) -> Policy:
        limits = self.min_labels, self.max_labels
        return Policy(self.top, self.threshold, *limits, self.precision, tuple(self.exclude))


class Question(Options):
    texts: list[str] = Field(fail_fast=True, examples=[["Wheat exports rose."]])
    ids: Ids | None = Field(
        None, description="A string or a whole number for each text. By default they count from 1."
    )

    def answer_ids(self) -> Sequence[object]:
        if self.ids is None:
            return range(1, len(self.texts) + 1)
        if len(self.ids) != len(self.texts):
            ids, texts = counted(len(self.ids), "id"), counted(len(self.texts), "text")
            raise OptionError(f"there must be an id for each text, not {ids} for {texts}")
        return self.ids


class Evidence(BaseModel):
    text: str
    weight: float


class Passage(BaseModel):
    start: int
    end: int
    text: str


class Topic(BaseModel):
    label: str
    score: float
    threshold: float
    evidence: list[Evidence] | None = None
    word_share: float | None = Field(None, description="An encoder accounts for the rest.")
    name: str | None = None
    passage: Passage | None = Field(None, description="Of a long text: where the evidence is from.")


class Piece(BaseModel):
    text: str
    word: str | None = Field(description="The `text` of the evidence that this piece spells.")


class MarkedPassage(BaseModel):
    start: int = Field(description="That of the `passage` of one or more topics.")
    pieces: list[Piece]


class Answer(BaseModel):
    id: int | str
    status: Status
    labels: list[str]
    reason: str | None = None
    topics: list[Topic]
    pieces: list[Piece] | None = None
    passages: list[MarkedPassage] | None = None
    model: str = Field(description="The checksum of the model that answered.")


class Document(BaseModel):
    id: str
    status: Literal["ok", "review", "empty", "skipped", "error"]
    reason: str | None
    text: str


class Refusal(BaseModel):
    detail: str
