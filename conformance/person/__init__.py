"""The second mode: cases that Chromium carries out with its real mouse and keyboard."""
