"""The process in which `expert` bots think. `service.play.experts` decides when, and how hard."""
