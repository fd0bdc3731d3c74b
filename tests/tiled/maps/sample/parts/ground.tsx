<?xml version="1.0" encoding="UTF-8"?>
<tileset name="ground" tilewidth="16" tileheight="16" tilecount="2" columns="2">
 <image source="../ground.png" width="32" height="16"/>
 <tile id="0">
  <objectgroup>
   <object y="16"><polygon points="0,0 16,-16 16,0"/></object>
  </objectgroup>
 </tile>
 <tile id="1" type="Chest">
  <properties>
   <property name="gold" type="int" value="1"/>
   <property name="one_way" type="bool" value="true"/>
   <property name="weight" type="int" value="2"/>
  </properties>
 </tile>
</tileset>
