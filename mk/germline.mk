# Germline sets, the simulator and airruniq.

library += common/germline/germline.h
