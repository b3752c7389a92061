"""The demo's script."""

from footfall.video.synthetic.actors import Actor

LEFT, RIGHT, BACK = -25, 665, 125  # just out of the picture, and the back of the shop

DEMO_SECONDS = 50
DEMO_ACTORS = (
    Actor.at(0.5, LEFT, 290).pass_by(),
    Actor.at(2, RIGHT, 325).pass_by(1.1).dressed((150, 90, 30), (45, 45, 45), 1.04),
    Actor.at(5, LEFT, 255).walk(170, 226).browse(5).walk(460, 222).walk(470, BACK).dressed((50, 130, 40)),
    Actor.at(9, 520, BACK).walk(520, 235).walk(RIGHT, 265).dressed((30, 170, 225), (110, 70, 50), 0.95),
    Actor.at(17, RIGHT, 300).pass_by(0.9).dressed((130, 50, 120), (60, 60, 70)),
    Actor.at(21, RIGHT, 245).walk(530, 225).walk(520, BACK).dressed((235, 235, 235), (50, 40, 35)),
    Actor.at(24, RIGHT, 275).walk(330, 262).walk(260, 228).browse(7).walk(LEFT, 250).dressed((40, 90, 210)),
    Actor.at(28, LEFT, 318).pass_by(1.2).dressed((60, 50, 45), (120, 90, 70), 1.05),
    Actor.at(34, 440, BACK).walk(440, 240).walk(LEFT, 290).dressed((50, 130, 40)),
    Actor.at(34.4, 485, BACK).walk(485, 245).walk(RIGHT, 280).dressed((235, 235, 235), (50, 40, 35)),
    Actor.at(40, LEFT, 335).pass_by().dressed((170, 150, 40), (40, 40, 90), 0.97),
)
