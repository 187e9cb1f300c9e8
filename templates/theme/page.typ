#set page(paper: "$papersize$", margin: (x: 2.245cm, top: 2.3cm, bottom: 2.4cm))
