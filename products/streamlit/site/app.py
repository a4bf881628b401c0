from pathlib import Path

import streamlit as st

st.title("Parcels")
booking, manifest = st.tabs(["Booking", "Manifest"])
with booking.form("booking"):
    recipient = st.text_input("Recipient")
    weight = st.number_input("Weight", 1, 30)
    town = st.selectbox("Town", ["Bergen", "Oslo", "Tromsø"])
    is_fragile = st.checkbox("Fragile")
    if st.form_submit_button("Book parcel"):
        Path("booking.txt").write_text(f"{recipient}, {weight} kg, {town}, fragile: {is_fragile}")
        st.success("Booked")
if upload := manifest.file_uploader("Manifest file", type="csv"):
    Path(upload.name).write_bytes(upload.read())
if question := st.chat_input("Ask the depot"):
    Path("question.txt").write_text(question)
    st.chat_message("user").write(question)
