"""The script that exercises each mechanism on the stage, and judges it by its effects."""
