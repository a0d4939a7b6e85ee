"""Every phrase that says what units a number is in."""

from eigenlens._text.messages import Message

IN_ORIGINAL_UNITS = Message("in original units")
IN_ITS_OWN_UNITS = Message("in its own units")
IN_EACH_COLUMNS_UNITS = Message("in each column's units")
IN_THE_COLUMNS_OWN_UNITS = Message("in the columns' own units")
IN_THE_DATAS_OWN_UNITS = Message("in the data's own units")
