"""The kinds of value that settings hold."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[list[Text], Field(min_length=1)]
Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Moment = Annotated[str, WithJsonSchema({"type": "string", "format": "moment"})]
# A value of the user's data, which YAML may read as text, a number or a flag.
Value = Annotated[Any, WithJsonSchema({"type": ["string", "number", "boolean"], "format": "value"})]
Values = Value | Annotated[list[Value], Field(min_length=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


def setting(default: Any, description: str, unset: str = "none", **limits: Any) -> Any:
    """`unset` says what holds when a setting without a default is left out."""
    extra: dict[str, Any] = {"unset": unset} if default is None else {}
    return Field(default, description=description, json_schema_extra=extra, **limits)
