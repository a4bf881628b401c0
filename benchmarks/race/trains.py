"""The JSON API behind the race's Svelte app, which books a train in three steps. It stores nothing."""

from flask import Flask, request

TRAINS = range(400, 424)

app = Flask(__name__)


@app.get("/trains/departures")
def departures():
    hours = 1 + len(request.args["from"] + request.args["to"]) % 4
    return [
        {
            "number": number,
            "leaves": f"{hour:02}:{number * 7 % 60:02}",
            "arrives": f"{(hour + hours) % 24:02}:{number * 11 % 60:02}",
            "seats": number * hours % 40,
            "price": 9.5 * hours + number % 13,
        }
        for hour, number in enumerate(TRAINS)
    ]


@app.post("/trains/bookings")
def book():
    booking = request.json
    return {"reference": f"{booking['train']['number']}-{booking['email'].partition('@')[0]}"}, 201
