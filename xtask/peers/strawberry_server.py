"""A library on Strawberry. Usage: strawberry_server.py PORT

/graphql wants a bearer token, and /closed/graphql refuses introspection.
"""

import sys
from collections.abc import Iterable
from enum import Enum
from typing import Annotated

import strawberry
import uvicorn
from fastapi import Depends, FastAPI, Header, HTTPException
from strawberry import relay
from strawberry.extensions import DisableIntrospection
from strawberry.fastapi import GraphQLRouter


@strawberry.enum
class Genre(Enum):
    NOVEL = "novel"
    POETRY = "poetry"


@strawberry.type
class Book(relay.Node):
    number: relay.NodeID[int]
    title: str
    genre: Genre

    @strawberry.field
    def rating(self) -> float | None:
        raise ValueError("The ratings are offline")


BOOKS = [Book(number=n, title=f"Book {n}", genre=list(Genre)[n % 2]) for n in range(25)]


@strawberry.type
class Author:
    id: strawberry.ID
    name: str

    @strawberry.field
    def address(self) -> str:
        raise ValueError("A hidden field was asked for")

    @relay.connection(relay.ListConnection[Book])  # type: ignore[untyped-decorator]
    def books(self, genre: Genre | None = None) -> Iterable[Book]:
        return [book for book in BOOKS if genre in (None, book.genre)]


@strawberry.type
class Shelf:
    name: int


@strawberry.input(one_of=True)
class AuthorKey:
    id: strawberry.Maybe[strawberry.ID]
    name: strawberry.Maybe[str]


AUTHOR = Author(id=strawberry.ID("1"), name="Ada")


@strawberry.type
class Query:
    @strawberry.field(description="Find an author by id or by name.")  # type: ignore[untyped-decorator]
    def author(self, by: AuthorKey) -> Author:
        return AUTHOR

    @relay.connection(relay.ListConnection[Book])  # type: ignore[untyped-decorator]
    def books(self) -> Iterable[Book]:
        return BOOKS

    @strawberry.field
    def everything(self) -> list[Annotated[Author | Shelf, strawberry.union("Thing")]]:
        return [AUTHOR, Shelf(name=7)]


@strawberry.type
class Mutation:
    @strawberry.mutation
    def rename_author(self, name: str) -> Author:
        if not name:
            raise ValueError("A name cannot be empty")
        AUTHOR.name = name
        return AUTHOR


def check_token(authorization: Annotated[str, Header()] = "") -> None:
    if authorization != "Bearer library-token":
        raise HTTPException(401)


app = FastAPI()
app.include_router(
    GraphQLRouter(strawberry.Schema(Query, Mutation)),
    prefix="/graphql",
    dependencies=[Depends(check_token)],
)
closed = strawberry.Schema(Query, extensions=[DisableIntrospection])
app.include_router(GraphQLRouter(closed), prefix="/closed/graphql")
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
