"""`rinkside sweep`. A *candidate* is one choice of values, and a *trial* its run with one seed.

Trials train in *rounds*, and each round ends with the same exam. `schedule` decides from the
`ledger` alone which trial trains next, so a sweep resumes from that one file. Ray Tune runs each
such *leg*; only `dispatch` and `trainable` import Ray.
"""
