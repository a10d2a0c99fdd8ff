"""The shipped models of earlier releases, whose sites and records go on with today's."""

# Name by checksum. When a released model is rebuilt, its old checksum goes here.
RELEASED = {
    "c687e2747ad80f9f2f615ea48705becc1785ebb4585ca4a2963723459e9b0bec": "upv",
    "a829f83f798263344e4af1206d2c9f3e242ad59455fe2f6af00212fed6d48824": "rac",
    "0ca5e72d6a4c73616444d020fe476dd1382b357121f23640937e32ba5e737be9": "upv-convgru",
    "81f878ee4aa23d83a87cfe4d13ff449a420552bf568acbe1c52cddceb0d594f7": "rac-stack",
}
