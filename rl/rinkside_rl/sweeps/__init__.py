"""`rinkside sweep`. A *candidate* is one choice of values, and a *trial* its run with one seed.

Trials train in *rounds*, and each round ends with the same exam. One round of one trial is a *job*.
`scheduler` decides the next job from the `state` alone, so a sweep resumes from that one file.
"""
