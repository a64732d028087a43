ì
µ‹
D
AddV2
x"T
y"T
z"T"
Ttype:
2	€
C
Placeholder
output"dtype"
dtypetype"
shapeshape:"serve*2.22.12v2.22.0-3-gfde59a78b2b¾
d
xPlaceholder*'
_output_shapes
:ÿÿÿÿÿÿÿÿÿ*
dtype0*
shape:ÿÿÿÿÿÿÿÿÿ
Q
yAddV2xx"/device:CPU:0*
T0*'
_output_shapes
:ÿÿÿÿÿÿÿÿÿ"ª*q
serving_default^

x
x:0ÿÿÿÿÿÿÿÿÿ
y
y:0ÿÿÿÿÿÿÿÿÿtensorflow/serving/predict