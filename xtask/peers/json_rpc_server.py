"""A bank on fastapi-jsonrpc, described at /openrpc.json. Usage: json_rpc_server.py PORT"""

import sys

import fastapi_jsonrpc as jsonrpc
import uvicorn
from pydantic import BaseModel

entrypoint = jsonrpc.Entrypoint("/rpc")


class Money(BaseModel):
    amount: int
    currency: str


class Account(BaseModel):
    number: int
    balance: Money


class NotEnoughMoney(jsonrpc.BaseError):
    CODE = 6001
    MESSAGE = "Not enough money"


ACCOUNTS = {1: Account(number=1, balance=Money(amount=100, currency="EUR"))}


@entrypoint.method()
def get_account(number: int) -> Account:
    """An account with its balance."""
    return ACCOUNTS[number]


@entrypoint.method(errors=[NotEnoughMoney])
def withdraw(number: int, money: Money) -> Account:
    """Take money out of an account."""
    account = ACCOUNTS[number]
    if money.amount > account.balance.amount:
        raise NotEnoughMoney
    account.balance.amount -= money.amount
    return account


app = jsonrpc.API()
app.bind_entrypoint(entrypoint)  # type: ignore[no-untyped-call]
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]))
