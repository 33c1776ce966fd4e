"""The tables and figures of Ding, Kumaran, Yang and Höllerer (ICMI 2020)."""
