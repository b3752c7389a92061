"""Run the pipeline on cameras that never stop, and store and publish what it finds.

`service` starts the threads. What a camera sends then goes through these, in order:

    stream_reader    keeps the connection, and queues packets
    stream_decoder   turns them into frames on one timeline
    camera_worker    schedules the next three, and stores their changes in the database
    camera_run       detects and tracks
    analyser         links the recent tracklets, and decodes their activities
    activity_log     decides what is new, and makes the messages
    publisher        delivers the stored messages to one of the `sinks`

The live `numbers` follow from the stored changes:

    tally            one camera's totals for the day, and who is in its zones
    board            adds up each site's doors, and runs the `alerts`
    monitor          serves them as a page and as metrics; `retained_topics` are their form in MQTT

A program that has its own frames or detections uses `pushed_run` in place of the first three.
"""
